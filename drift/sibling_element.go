package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// leaf is one leaf of an element.
type leaf struct {
	name, text string
	zero       bool
}

// explainObject matches an element leaf by leaf. Each sibling must agree with
// all its plain fields. Its entries may come from several, since APIs fold rules
// that differ only in their source into one.
func (set *siblingSet) explainObject(index siblingIndex, path addr.Path, element any) []*sibling {
	scalars, entries := leavesOf(element)
	agrees := func(s *sibling) bool {
		return !slices.ContainsFunc(scalars, func(x leaf) bool { return !set.matches(s, x) }) && !set.managesOtherList(s, path)
	}
	var makers []*sibling
	for _, entry := range entries {
		candidates := index.byValue[entry.text]
		if entry.text == "true" {
			candidates = index.all
		}
		at := slices.IndexFunc(candidates, func(s *sibling) bool { return set.matches(s, entry) && agrees(s) })
		if at < 0 {
			return nil
		}
		makers = append(makers, candidates[at])
	}
	if len(entries) > 0 {
		return makers
	}
	candidates := index.rarest(scalars)
	if at := slices.IndexFunc(candidates, agrees); at >= 0 {
		return candidates[at : at+1]
	}
	return nil
}

// leavesOf splits the leaves of an element. Its entries are those of its lists
// and, beside lists, each flag that is set: self is one more source of a rule.
func leavesOf(element any) (scalars, entries []leaf) {
	members, _ := element.(map[string]any)
	folds := false
	for _, v := range members {
		_, isList := v.([]any)
		folds = folds || isList
	}
	value.Leaves(element, func(path addr.Path, v any) {
		x := leaf{value.LastName(path), leafKey(v), value.IsZero(v)}
		if isEntry := path[len(path)-1].Key.Kind() == addr.CountKey || folds && v == true; !isEntry {
			scalars = append(scalars, x)
		} else if !x.zero {
			entries = append(entries, x)
		}
	})
	return scalars, entries
}

// rarest returns the siblings that hold the least common of the given values.
func (m siblingIndex) rarest(fields []leaf) (candidates []*sibling) {
	for _, x := range fields {
		if holding := m.byValue[x.text]; len(holding) > 0 && (candidates == nil || len(holding) < len(candidates)) {
			candidates = holding
		}
	}
	return candidates
}

// matches compares one leaf with the sibling's attribute of the same name, failing
// that with those of a longer name, and where it has neither, with any.
func (set *siblingSet) matches(s *sibling, x leaf) bool {
	own, has := s.valuesByName[x.name]
	_, declared := s.latest()[x.name]
	switch {
	case x.zero:
		return !has || s.hasZero[x.name] || slices.Equal(own, []string{"-1"}) || x.name == "id" // -1 is another way to say "any"
	case (has || declared) && x.name != "id":
		return slices.Contains(own, x.text)
	case set.attachedHolds(s, x):
		return true
	case x.text == "true":
		// A flag with no counterpart stands for a reference to the parent itself.
		return slices.ContainsFunc(set.parentIDs, func(id string) bool { return len(s.namesByValue[id]) > 1 })
	}
	if longer := set.underLongerName(s, x.name); len(longer) > 0 && x.name != "id" {
		return slices.Contains(longer, x.text)
	}
	return s.namesByValue[x.text] != nil
}

// underLongerName returns the leaves whose name ends in another, as ip_protocol
// does in protocol, less those that only name the parent.
func (set *siblingSet) underLongerName(s *sibling, name string) (texts []string) {
	for longer, leaves := range s.valuesByName {
		if strings.HasSuffix(longer, "_"+name) {
			texts = append(texts, leaves...)
		}
	}
	return slices.DeleteFunc(texts, set.isParentID)
}

// attachedHolds reports whether a leaf describes an object that the sibling
// attaches to the parent, as volume_size repeats the size of a volume.
func (set *siblingSet) attachedHolds(s *sibling, x leaf) (found bool) {
	for _, v := range s.latest() {
		id, _ := v.(string)
		if set.isParentID(id) {
			continue
		}
		for _, attached := range set.index.byID[id] {
			value.Leaves(attached.latest(), func(path addr.Path, v any) {
				// What is in a list is the attached object's own business, such as its rules.
				inList := slices.ContainsFunc(path, func(step addr.Step) bool { return step.Key.Kind() == addr.CountKey })
				found = found || attached != s.object && !inList &&
					strings.HasSuffix("_"+x.name, "_"+value.LastName(path)) && leafKey(v) == x.text
			})
		}
	}
	return found
}
