package drift

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

func digest(v any) string {
	sum := sha256.Sum256([]byte(value.Canonical(v, nil)))
	return hex.EncodeToString(sum[:])
}

// matchesDigest reports whether a value has one of some digests, which may be cut short.
func matchesDigest(v any, digests ...string) bool {
	return slices.ContainsFunc(digests, digestsOf([]any{v}).has)
}

// digestIndex finds values by a digest that may be cut short. It is sorted by digest.
type digestIndex []digested

type digested struct {
	sum string
	// place is that of the value in its list.
	place int
}

func digestsOf(values []any) digestIndex {
	x := make(digestIndex, len(values))
	for i, v := range values {
		x[i] = digested{digest(v), i}
	}
	slices.SortStableFunc(x, func(a, b digested) int { return strings.Compare(a.sum, b.sum) })
	return x
}

// find returns the entries whose digest starts with a stored one.
func (x digestIndex) find(stored string) digestIndex {
	start, _ := slices.BinarySearchFunc(x, stored, func(d digested, stored string) int { return strings.Compare(d.sum, stored) })
	end := start
	for stored != "" && end < len(x) && strings.HasPrefix(x[end].sum, stored) {
		end++
	}
	return x[start:end]
}

func (x digestIndex) has(stored string) bool { return len(x.find(stored)) > 0 }

// splitByDigest divides a list into the elements that have one of some digests, and the others.
func splitByDigest(list []any, digests []string) (matching, others []any) {
	x, matches := digestsOf(list), make([]bool, len(list))
	for _, stored := range digests {
		for _, found := range x.find(stored) {
			matches[found.place] = true
		}
	}
	for i, element := range list {
		if matches[i] {
			matching = append(matching, element)
		} else {
			others = append(others, element)
		}
	}
	return matching, others
}
