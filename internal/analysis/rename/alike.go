package rename

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// bucket holds objects that are alike.
type bucket struct {
	sources, targets []*facts.Change
	desired          *desired
}

// matchKey says which objects to compare, and by what.
type matchKey struct {
	// desired returns nil for an address that is to be left out.
	desired func(*facts.Change) *desired
	// inUse lets addresses that stay in use take part.
	inUse bool
	// oldKey and newKey must agree too. They may be nil.
	oldKey, newKey func(*facts.Change) string
}

// alike groups the objects that agree with what the code asks for.
func (m *matcher) alike(by matchKey) []*bucket {
	takesPart := func(ch *facts.Change) bool {
		return ch.Action == planjson.Create || ch.Action == planjson.Destroy || by.inUse && ch.InUse()
	}
	keyOf := func(ch *facts.Change, attributes map[string]any, names []string, further func(*facts.Change) string) [4]string {
		key := [4]string{ch.Address.Type, strings.Join(names, " "), signature(attributes, names)}
		if further != nil {
			key[3] = further(ch)
		}
		return key
	}
	// sets holds, for each type that has an old object, the sets of names to compare.
	sets := map[string]map[string][]string{}
	for _, old := range m.sources {
		if takesPart(old) && sets[old.Address.Type] == nil {
			sets[old.Address.Type] = map[string][]string{}
		}
	}
	var buckets []*bucket
	index := map[[4]string]*bucket{}
	for _, ch := range m.targets {
		if !takesPart(ch) || sets[ch.Address.Type] == nil {
			continue
		}
		if want := by.desired(ch); want != nil {
			key := keyOf(ch, want.values, want.exact, by.newKey)
			sets[ch.Address.Type][key[1]] = want.exact
			if index[key] == nil {
				index[key] = &bucket{}
				buckets = append(buckets, index[key])
			}
			index[key].targets = append(index[key].targets, ch)
		}
	}
	for _, old := range m.sources {
		if !takesPart(old) {
			continue
		}
		for _, names := range sets[old.Address.Type] {
			if b := index[keyOf(old, old.Before, names, by.oldKey)]; b != nil {
				b.sources = append(b.sources, old)
			}
		}
	}
	var refined []*bucket
	for _, b := range buckets {
		refined = append(refined, b.byWritten(by.desired)...)
	}
	// The more attributes agree, the better the claim.
	slices.SortStableFunc(refined, func(a, b *bucket) int { return b.desired.size() - a.desired.size() })
	return refined
}

// byWritten splits a bucket by the values that no key can stand for. They are
// compared in pairs, so a crowded bucket is left to the other strategies.
func (b *bucket) byWritten(desiredOf func(*facts.Change) *desired) (parts []*bucket) {
	const mostPairs = 100_000
	index := map[string]*bucket{}
	for _, ch := range b.targets {
		want := desiredOf(ch)
		key := strings.Join(want.written, " ") + signature(want.values, want.written)
		if index[key] == nil {
			index[key] = &bucket{desired: want}
			parts = append(parts, index[key])
		}
		index[key].targets = append(index[key].targets, ch)
	}
	for _, part := range parts {
		if len(part.desired.written) == 0 || len(parts)*len(b.sources) <= mostPairs {
			written := desired{values: part.desired.values, written: part.desired.written}
			part.sources = slices.DeleteFunc(slices.Clone(b.sources), func(old *facts.Change) bool { return len(written.differences(old.Before)) > 0 })
		}
	}
	return parts
}
