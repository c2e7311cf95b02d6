package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// facet reports whether an object manages one side of the parent's own remote
// object, as a bucket's versioning resource does. It has the parent's id, and the
// parent's type followed by the name of that side.
func (f *family) facet(sibling *object) (side string, ok bool) {
	side, extends := strings.CutPrefix(sibling.address.Type, f.parent.address.Type+"_")
	id, _ := sibling.latest()["id"].(string)
	return side, extends && id != "" && id == f.parent.actual["id"]
}

// facetOwning returns the facet that manages a whole attribute. An outside change
// to the attribute shows as drift on that sibling, or as its deletion.
func (f *family) facetOwning(path addr.Path) *member {
	attribute, _ := path[0].Field()
	for _, sibling := range f.facets {
		side, _ := f.facet(sibling.object)
		_, exact := f.parent.actual[side]
		if (side == attribute || !exact && sameStem(words(side)[0], words(attribute)[0])) && !f.managesEntries(sibling, attribute) {
			return sibling
		}
	}
	return nil
}

// managesEntries reports whether a facet names entries of a map or of a list of
// plain values. Such a one may manage just those, and be blind to any other.
func (f *family) managesEntries(sibling *member, attribute string) bool {
	if _, declared := sibling.attributes[attribute]; !declared {
		return false
	}
	for _, side := range []map[string]any{f.parent.actual, f.parent.recorded} {
		switch entries := side[attribute].(type) {
		case map[string]any:
			return f.parent.shape.Child(attribute).Kind() != value.Object
		case []any:
			if len(entries) > 0 {
				_, isPlain := value.Text(entries[0])
				return isPlain
			}
		}
	}
	return false
}

// facetHolding returns a facet that has a value at the same key as the parent has.
func (f *family) facetHolding(among members, path addr.Path, v any) []*member {
	if len(f.facets) == 0 {
		return nil
	}
	at := slices.IndexFunc(among.all, func(sibling *member) bool {
		_, isFacet := f.facet(sibling.object)
		held := value.Get(sibling.attributes, path)
		return isFacet && held != nil && value.Equal(held, v, nil)
	})
	if at < 0 {
		return nil
	}
	return among.all[at : at+1]
}

// sameStem reports whether two words differ at most in their endings, as
// accelerate and acceleration do.
func sameStem(a, b string) bool {
	const stem = 8
	return a[:min(stem, len(a))] == b[:min(stem, len(b))]
}
