package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tfstrata/tfstrata/internal/tf/input"
)

type checksum = [sha256.Size]byte

// digest hashes each part of a state alone, and then the sorted hashes, so
// that the order of the parts does not matter.
type digest struct {
	parts   []checksum
	scratch []byte
}

func (g *digest) addObject(d *draft) {
	g.add(d.Attributes, "object %q %q %q %t %t %d %q %q %q", d.Address, d.Deposed, d.Provider, d.Tainted,
		d.CreateBeforeDestroy, d.SchemaVersion, d.Private, sortedText(d.Dependencies), sortedText(d.Sensitive))
}

// add hashes a label, and a JSON value in canonical form. Numbers keep their
// text: the standard form rounds them, which would hide a change.
func (g *digest) add(value []byte, format string, args ...any) {
	g.scratch = fmt.Appendf(g.scratch[:0], format, args...)
	if value != nil {
		// The reader has checked the value.
		g.scratch, _ = jsontext.AppendFormat(g.scratch, value, input.Lenient, jsontext.ReorderRawObjects(true))
	}
	g.parts = append(g.parts, sha256.Sum256(g.scratch))
}

// sum adds the rest of the state to its objects.
func (g *digest) sum(s *State) string {
	g.add(nil, "state %t %q", s.Shown, s.Lineage)
	for name, output := range s.Outputs {
		g.add(output.Value, "output %q %t", name, output.Sensitive)
	}
	for _, check := range s.Checks {
		g.add(nil, "check %q %q", check.Address, check.Status)
	}
	slices.SortFunc(g.parts, func(a, b checksum) int { return bytes.Compare(a[:], b[:]) })
	hash := sha256.New()
	for _, part := range g.parts {
		hash.Write(part[:])
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func sortedText[T fmt.Stringer](list []T) []string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = item.String()
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}
