package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// field is one leaf of an element.
type field struct {
	name, text string
	zero       bool
}

// explainObject matches an element leaf by leaf. Each sibling must agree with
// all its plain fields. Its entries may come from several, since APIs fold rules
// that differ only in their source into one.
func (f *family) explainObject(among members, path addr.Path, element any) []*member {
	plain, entries := fieldsOf(element)
	agrees := func(sibling *member) bool {
		return !slices.ContainsFunc(plain, func(x field) bool { return !f.agrees(sibling, x) }) && !f.speaksOfRival(sibling, path)
	}
	var makers []*member
	for _, entry := range entries {
		candidates := among.byValue[entry.text]
		if entry.text == "true" {
			candidates = among.all
		}
		at := slices.IndexFunc(candidates, func(sibling *member) bool { return f.agrees(sibling, entry) && agrees(sibling) })
		if at < 0 {
			return nil
		}
		makers = append(makers, candidates[at])
	}
	if len(entries) > 0 {
		return makers
	}
	candidates := among.rarest(plain)
	if at := slices.IndexFunc(candidates, agrees); at >= 0 {
		return candidates[at : at+1]
	}
	return nil
}

// fieldsOf splits the leaves of an element. Its entries are those of its lists
// and, beside lists, each flag that is set: self is one more source of a rule.
func fieldsOf(element any) (plain, entries []field) {
	members, _ := element.(map[string]any)
	folds := false
	for _, member := range members {
		_, isList := member.([]any)
		folds = folds || isList
	}
	value.Leaves(element, func(path addr.Path, leaf any) {
		x := field{value.LastName(path), leafKey(leaf), value.IsZero(leaf)}
		if isEntry := path[len(path)-1].Key.Kind() == addr.CountKey || folds && leaf == true; !isEntry {
			plain = append(plain, x)
		} else if !x.zero {
			entries = append(entries, x)
		}
	})
	return plain, entries
}

// rarest returns the siblings that hold the least common of the given values.
func (m members) rarest(fields []field) (candidates []*member) {
	for _, x := range fields {
		if holders := m.byValue[x.text]; len(holders) > 0 && (candidates == nil || len(holders) < len(candidates)) {
			candidates = holders
		}
	}
	return candidates
}

// agrees compares one leaf with the sibling's attribute of the same name, failing
// that with those of a longer name, and where it has neither, with any.
func (f *family) agrees(sibling *member, x field) bool {
	own, has := sibling.fields[x.name]
	_, declared := sibling.latest()[x.name]
	switch {
	case x.zero:
		return !has || sibling.blank[x.name] || slices.Equal(own, []string{"-1"}) || x.name == "id" // -1 is another way to say "any"
	case (has || declared) && x.name != "id":
		return slices.Contains(own, x.text)
	case f.attachedHolds(sibling, x):
		return true
	case x.text == "true":
		// A flag with no counterpart stands for a reference to the parent itself.
		return slices.ContainsFunc(f.identity, func(id string) bool { return len(sibling.names[id]) > 1 })
	}
	if longer := f.underLongerName(sibling, x.name); len(longer) > 0 && x.name != "id" {
		return slices.Contains(longer, x.text)
	}
	return sibling.names[x.text] != nil
}

// underLongerName returns the leaves whose name ends in another, as ip_protocol
// does in protocol, less those that only name the parent.
func (f *family) underLongerName(sibling *member, name string) (texts []string) {
	for longer, leaves := range sibling.fields {
		if strings.HasSuffix(longer, "_"+name) {
			texts = append(texts, leaves...)
		}
	}
	return slices.DeleteFunc(texts, f.isIdentity)
}

// attachedHolds reports whether a leaf describes an object that the sibling
// attaches to the parent, as volume_size repeats the size of a volume.
func (f *family) attachedHolds(sibling *member, x field) (found bool) {
	for _, member := range sibling.latest() {
		id, _ := member.(string)
		if f.isIdentity(id) {
			continue
		}
		for _, attached := range f.holders.byID[id] {
			value.Leaves(attached.latest(), func(path addr.Path, leaf any) {
				// What is in a list is the attached object's own business, such as its rules.
				inList := slices.ContainsFunc(path, func(step addr.Step) bool { return step.Key.Kind() == addr.CountKey })
				found = found || attached != sibling.object && !inList &&
					strings.HasSuffix("_"+x.name, "_"+value.LastName(path)) && leafKey(leaf) == x.text
			})
		}
	}
	return found
}
