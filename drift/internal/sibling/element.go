package sibling

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// leaf is one string, number or boolean in an element of the parent's list.
type leaf struct {
	name, text string
	zero       bool
}

// explainObject matches an element, such as an ingress block, leaf by leaf. Each
// sibling must match all its scalars. Its entries may come from several siblings,
// since APIs merge rules that differ only in their source.
func (set *siblingSet) explainObject(index siblingIndex, path addr.Path, element any) (makers []*sibling) {
	scalars, entries := leavesOf(element)
	matchesScalars := func(s *sibling) bool {
		return !slices.ContainsFunc(scalars, func(x leaf) bool { return !set.matches(s, x) }) &&
			!set.managesOtherList(s, value.LastName(path[:1]))
	}
	if len(entries) == 0 {
		return first(index.rarest(scalars), matchesScalars)
	}
	for _, entry := range entries {
		candidates := index.byValue[entry.text]
		if entry.text == "true" {
			candidates = index.all
		}
		maker := first(candidates, func(s *sibling) bool { return set.matches(s, entry) && matchesScalars(s) })
		if maker == nil {
			return nil
		}
		makers = append(makers, maker...)
	}
	return makers
}

// leavesOf splits the leaves of an element. Entries are those in its lists. If it has
// lists, a true flag is an entry too: self = true is one more source beside cidr_blocks.
func leavesOf(element any) (scalars, entries []leaf) {
	members, _ := element.(map[string]any)
	hasLists := false
	for _, member := range members {
		_, isList := member.([]any)
		hasLists = hasLists || isList
	}
	value.Leaves(element, func(path addr.Path, v any) {
		x := leaf{value.LastName(path), value.LeafKey(v), value.IsZero(v)}
		isEntry := len(path) > 0 && isIndex(path[len(path)-1]) || hasLists && v == true
		if !isEntry {
			scalars = append(scalars, x)
		} else if !x.zero {
			entries = append(entries, x)
		}
	})
	return scalars, entries
}

// rarest returns the siblings that hold the least common of the given values.
func (x *siblingIndex) rarest(leaves []leaf) (fewest []*sibling) {
	for _, l := range leaves {
		if holding := x.byValue[l.text]; len(holding) > 0 && (fewest == nil || len(holding) < len(fewest)) {
			fewest = holding
		}
	}
	return fewest
}

// matches compares a leaf with the sibling's attribute of the same name. Failing that
// it tries longer names (ip_protocol for protocol), and then any attribute.
// A leaf named id skips the first two, as the sibling's id is its own.
func (set *siblingSet) matches(s *sibling, x leaf) bool {
	own, has := s.valuesByName[x.name]
	_, declared := s.latest()[x.name]
	switch {
	case x.zero:
		return !has || s.hasZero[x.name] || slices.Equal(own, []string{wildcard}) || x.name == "id"
	case (has || declared) && x.name != "id":
		return slices.Contains(own, x.text)
	case set.attachedHolds(s, x):
		return true
	case x.text == "true":
		// A flag such as self stands for a second reference to the parent.
		return slices.ContainsFunc(set.parentIDs, func(id string) bool { return len(s.namesByValue[id]) > 1 })
	}
	var underLongerName []string
	for name, texts := range s.valuesByName {
		if x.name != "id" && strings.HasSuffix(name, "_"+x.name) {
			underLongerName = append(underLongerName, texts...)
		}
	}
	underLongerName = slices.DeleteFunc(underLongerName, set.isParentID)
	if len(underLongerName) > 0 {
		return slices.Contains(underLongerName, x.text)
	}
	return s.namesByValue[x.text] != nil
}

// attachedHolds reports whether a leaf describes an object that the sibling
// attaches to the parent, as volume_size repeats the size of an attached volume.
func (set *siblingSet) attachedHolds(s *sibling, x leaf) (found bool) {
	for _, member := range s.latest() {
		id, _ := member.(string)
		if set.isParentID(id) {
			continue
		}
		for _, attached := range set.stack.byID[id] {
			value.Leaves(attached.latest(), func(path addr.Path, v any) {
				// The attached object's lists, such as its own rules, say nothing about the parent.
				found = found || attached != s.Object && !slices.ContainsFunc(path, isIndex) &&
					strings.HasSuffix("_"+x.name, "_"+value.LastName(path)) && value.LeafKey(v) == x.text
			})
		}
	}
	return found
}
