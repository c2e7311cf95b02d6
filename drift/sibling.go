package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// account splits a change into the share that siblings made and the rest, which
// is nil where they made all of it. Any doubt leaves a value in the rest: a
// false alarm can be accepted, and a hidden firewall rule cannot be seen.
func (f *family) account(delta value.Delta) (share value.Delta, rest *value.Delta, siblings []addr.Instance) {
	if owner := f.facetOwning(delta.Path); owner != nil {
		return delta, nil, []addr.Instance{owner.address}
	}
	before, _ := delta.Before.([]any)
	after, isList := delta.After.([]any)
	if !isList && len(before) == 0 {
		return delta, nil, addresses(f.explain(f.now, delta.Path, delta.After))
	}
	elem := f.parent.shape.At(delta.Path).Child("")
	removed, added := value.Elements(before, after, elem)
	takenAway, lost, byRemoval := f.partition(f.then, delta.Path, removed)
	putIn, rogue, byAddition := f.partition(f.now, delta.Path, added)
	apply := func(removed, added []any) *value.Delta {
		kept, _ := value.Elements(before, removed, elem)
		return &value.Delta{Path: delta.Path, Before: delta.Before, After: append(append([]any{}, kept...), added...)}
	}
	siblings = addresses(append(byRemoval, byAddition...))
	if len(lost)+len(rogue) == 0 {
		return delta, nil, siblings
	}
	return *apply(takenAway, putIn), apply(lost, rogue), siblings
}

func (f *family) partition(among members, path addr.Path, elements []any) (made, others []any, by []*member) {
	for _, element := range elements {
		if makers := f.explain(among, path, element); len(makers) > 0 {
			made, by = append(made, element), append(by, makers...)
		} else {
			others = append(others, element)
		}
	}
	return made, others, by
}

// facetOwning returns the sibling that manages a whole attribute of the same
// remote object, as a bucket's versioning resource does: it has the parent's id,
// and the parent's type followed by the attribute's name. An outside change to
// the attribute shows as drift on that sibling.
func (f *family) facetOwning(path addr.Path) *member {
	attribute, _ := path[0].Field()
	for _, sibling := range f.now.all {
		facet, extends := strings.CutPrefix(sibling.address.Type, f.parent.address.Type+"_")
		if extends && sibling.actual["id"] != nil && sibling.actual["id"] == f.parent.actual["id"] && words(facet)[0] == words(attribute)[0] {
			return sibling
		}
	}
	return nil
}

// explain returns the siblings that together account for a value, or none.
func (f *family) explain(among members, path addr.Path, v any) []*member {
	if _, isObject := v.(map[string]any); isObject {
		return f.explainObject(among, path, v)
	}
	if value.IsZero(v) {
		return nil
	}
	text := leafKey(v)
	attribute := words(value.LastName(path[:1]))
	for _, sibling := range among.byValue[text] {
		if key := path[len(path)-1].Key; key.Kind() == addr.ForEachKey {
			if sibling.names[key.Name()] != nil { // a resource that manages one entry of a map
				return []*member{sibling}
			}
			continue
		}
		// A short value may be equal by chance, unless the sibling is named for it.
		const distinctive = 16
		named := sharesWord(attribute, f.ownWords(sibling))
		if _, inList := value.Get(f.parent.actual, path).([]any); inList {
			named = named || sharesWord(attribute, words(strings.Join(sibling.names[text], "_")))
		}
		if (named || len(text) >= distinctive && !f.isIdentity(text)) && !f.speaksOfRival(sibling, path) {
			return []*member{sibling}
		}
	}
	return nil
}

// ownWords returns the words of a sibling's type that the parent's lacks.
func (f *family) ownWords(sibling *member) []string {
	parent := words(f.parent.address.Type)
	return slices.DeleteFunc(words(sibling.address.Type), func(word string) bool { return slices.Contains(parent, word) })
}

// field is one leaf of an element.
type field struct {
	name, text string
	zero       bool
}

// explainObject matches an element leaf by leaf. Each sibling must agree with
// all its plain fields. The entries of its lists may come from several, since
// APIs fold rules that differ only in their source into one.
func (f *family) explainObject(among members, path addr.Path, element any) []*member {
	plain, listed := fieldsOf(element)
	agrees := func(sibling *member) bool {
		return !f.speaksOfRival(sibling, path) && !slices.ContainsFunc(plain, func(x field) bool { return !f.agrees(sibling, x) })
	}
	var makers []*member
	for _, entry := range listed {
		at := slices.IndexFunc(among.byValue[entry.text], func(sibling *member) bool { return agrees(sibling) && f.agrees(sibling, entry) })
		if at < 0 {
			return nil
		}
		makers = append(makers, among.byValue[entry.text][at])
	}
	if len(listed) > 0 {
		return makers
	}
	candidates := among.rarest(plain)
	if at := slices.IndexFunc(candidates, agrees); at >= 0 {
		return candidates[at : at+1]
	}
	return nil
}

func fieldsOf(element any) (plain, listed []field) {
	value.Leaves(element, func(path addr.Path, leaf any) {
		x := field{value.LastName(path), leafKey(leaf), value.IsZero(leaf)}
		if path[len(path)-1].Key.Kind() != addr.CountKey {
			plain = append(plain, x)
		} else if !x.zero {
			listed = append(listed, x)
		}
	})
	return plain, listed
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

// agrees compares one leaf with the sibling's attribute of the same name, or
// where it has none, with any.
func (f *family) agrees(sibling *member, x field) bool {
	own, has := sibling.fields[x.name]
	_, declared := sibling.latest()[x.name]
	switch {
	case x.zero:
		return !has || slices.Equal(own, []string{"-1"}) || x.name == "id" // -1 is another way to say "any"
	case has && x.name != "id" || declared && x.name != "id":
		return slices.Contains(own, x.text)
	case x.text == "true":
		// A flag with no counterpart stands for a reference to the parent itself.
		return slices.ContainsFunc(f.identity, func(id string) bool { return len(sibling.names[id]) > 1 })
	default:
		return sibling.names[x.text] != nil
	}
}

// speaksOfRival reports whether a sibling is named for another collection of the
// parent, so that an open egress rule never excuses an open ingress rule.
func (f *family) speaksOfRival(sibling *member, path addr.Path) bool {
	own := f.ownWords(sibling)
	speaksOf := func(name string) bool { return sibling.names[name] != nil || slices.Contains(own, name) }
	attribute, _ := path[0].Field()
	if speaksOf(attribute) {
		return false
	}
	for name, member := range f.parent.actual {
		if _, isList := member.([]any); isList && speaksOf(name) {
			return true
		}
	}
	return false
}

func addresses(siblings []*member) []addr.Instance {
	var list []addr.Instance
	for _, sibling := range siblings {
		list = append(list, sibling.address)
	}
	slices.SortFunc(list, addr.Instance.Compare)
	return slices.Compact(list)
}
