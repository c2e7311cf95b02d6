package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// subresource reports whether an object manages one side of the parent's own remote
// object, as a bucket's versioning resource does. It has the parent's id, and the
// parent's type followed by the name of that side.
func (set *siblingSet) subresource(s *object) (side string, ok bool) {
	side, extends := strings.CutPrefix(s.address.Type, set.parent.address.Type+"_")
	id, _ := s.latest()["id"].(string)
	return side, extends && id != "" && id == set.parent.actual["id"]
}

// subresourceOwning returns the subresource that manages a whole attribute. An outside change
// to the attribute shows as drift on that sibling, or as its deletion.
func (set *siblingSet) subresourceOwning(path addr.Path) *sibling {
	attribute, _ := path[0].Field()
	for _, s := range set.subresources {
		side, _ := set.subresource(s.object)
		_, exact := set.parent.actual[side]
		if (side == attribute || !exact && sameStem(nameParts(side)[0], nameParts(attribute)[0])) && !set.managesEntries(s, attribute) {
			return s
		}
	}
	return nil
}

// managesEntries reports whether a subresource names entries of a map or of a list of
// plain values. Such a one may manage just those, and be blind to any other.
func (set *siblingSet) managesEntries(s *sibling, attribute string) bool {
	if _, declared := s.attributes[attribute]; !declared {
		return false
	}
	for _, side := range []map[string]any{set.parent.actual, set.parent.recorded} {
		switch entries := side[attribute].(type) {
		case map[string]any:
			return set.parent.shape.Child(attribute).Kind() != value.Object
		case []any:
			if len(entries) > 0 {
				_, isPlain := value.Text(entries[0])
				return isPlain
			}
		}
	}
	return false
}

// subresourceHolding returns a subresource that has a value at the same key as the parent has.
func (set *siblingSet) subresourceHolding(index siblingIndex, path addr.Path, v any) []*sibling {
	if len(set.subresources) == 0 {
		return nil
	}
	at := slices.IndexFunc(index.all, func(s *sibling) bool {
		_, isSubresource := set.subresource(s.object)
		held := value.Get(s.attributes, path)
		return isSubresource && held != nil && value.Equal(held, v, nil)
	})
	if at < 0 {
		return nil
	}
	return index.all[at : at+1]
}

// sameStem reports whether two words differ at most in their endings, as
// accelerate and acceleration do.
func sameStem(a, b string) bool {
	const stem = 8
	return a[:min(stem, len(a))] == b[:min(stem, len(b))]
}
