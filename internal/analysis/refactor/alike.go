package refactor

import (
	"slices"
	"strings"
)

// bucket holds objects that are alike.
type bucket struct {
	olds, news []*change
	look       *look
}

// likeness says which objects to compare, and by what.
type likeness struct {
	// look returns nil for an address that is to be left out.
	look func(*change) *look
	// inUse lets addresses that stay in use take part.
	inUse bool
	// oldKey and newKey must agree too. They may be nil.
	oldKey, newKey func(*change) string
}

// alike groups the objects that agree with a look.
func (m *matcher) alike(by likeness) []*bucket {
	takesPart := func(ch *change) bool { return ch.action == create || ch.action == destroy || by.inUse && ch.inUse() }
	keyOf := func(ch *change, attributes map[string]any, names []string, further func(*change) string) [4]string {
		key := [4]string{ch.address.Type, strings.Join(names, " "), signature(attributes, names)}
		if further != nil {
			key[3] = further(ch)
		}
		return key
	}
	// sets holds, for each type that has an old object, the sets of names to compare.
	sets := map[string]map[string][]string{}
	for _, old := range m.olds {
		if takesPart(old) && sets[old.address.Type] == nil {
			sets[old.address.Type] = map[string][]string{}
		}
	}
	var buckets []*bucket
	index := map[[4]string]*bucket{}
	for _, ch := range m.news {
		if !takesPart(ch) || sets[ch.address.Type] == nil {
			continue
		}
		if l := by.look(ch); l != nil {
			key := keyOf(ch, l.values, l.exact, by.newKey)
			if sets[ch.address.Type][key[1]] = l.exact; index[key] == nil {
				index[key] = &bucket{}
				buckets = append(buckets, index[key])
			}
			index[key].news = append(index[key].news, ch)
		}
	}
	for _, old := range m.olds {
		if !takesPart(old) {
			continue
		}
		for _, names := range sets[old.address.Type] {
			if b := index[keyOf(old, old.before, names, by.oldKey)]; b != nil {
				b.olds = append(b.olds, old)
			}
		}
	}
	var refined []*bucket
	for _, b := range buckets {
		refined = append(refined, b.byWritten(by.look)...)
	}
	// The more attributes agree, the better the claim.
	slices.SortStableFunc(refined, func(a, b *bucket) int { return b.look.size() - a.look.size() })
	return refined
}

// byWritten splits a bucket by the values that no key can stand for. They are
// compared in pairs, so a crowded bucket is left to the other ways.
func (b *bucket) byWritten(lookOf func(*change) *look) (parts []*bucket) {
	const mostPairs = 100_000
	index := map[string]*bucket{}
	for _, ch := range b.news {
		l := lookOf(ch)
		key := strings.Join(l.written, " ") + signature(l.values, l.written)
		if index[key] == nil {
			index[key] = &bucket{look: l}
			parts = append(parts, index[key])
		}
		index[key].news = append(index[key].news, ch)
	}
	for _, part := range parts {
		if len(part.look.written) == 0 || len(parts)*len(b.olds) <= mostPairs {
			written := look{values: part.look.values, written: part.look.written}
			part.olds = slices.DeleteFunc(slices.Clone(b.olds), func(old *change) bool { return len(written.differences(old.before)) > 0 })
		}
	}
	return parts
}
