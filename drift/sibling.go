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
	// Without a schema a set is compared by position, and a value means nothing
	// apart from the rest of its element.
	at := slices.IndexFunc(delta.Path, func(step addr.Step) bool { return step.Key.Kind() == addr.CountKey })
	if at > 0 && f.parent.shape == nil {
		return delta, nil, addresses(f.explainReplacement(delta.Path[:at+1]))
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
	superseded, lost := splitSuperseded(lost, putIn)
	takenAway = append(takenAway, superseded...)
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

// explainReplacement returns the siblings that account for both the old and the
// new element at a path, or none.
func (f *family) explainReplacement(path addr.Path) []*member {
	before, after := value.Get(f.parent.recorded, path), value.Get(f.parent.actual, path)
	list := path[:len(path)-1]
	if !supersedes(after, before) && len(f.explain(f.then, list, before)) == 0 {
		return nil
	}
	return f.explain(f.now, list, after)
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

// splitSuperseded picks out the elements that went only because an apply changed
// a sibling, or folded one more into them. The parent's state lags one apply behind.
func splitSuperseded(removed, successors []any) (superseded, lost []any) {
	for _, element := range removed {
		if slices.ContainsFunc(successors, func(successor any) bool { return supersedes(successor, element) }) {
			superseded = append(superseded, element)
		} else {
			lost = append(lost, element)
		}
	}
	return superseded, lost
}

// supersedes reports whether an element has the name of another, or is the
// same with more entries.
func supersedes(successor, element any) bool {
	if _, isObject := element.(map[string]any); !isObject {
		return false
	}
	namePath := addr.Path{{Attr: "name"}}
	if name, _ := value.Get(element, namePath).(string); name != "" {
		return value.Get(successor, namePath) == name
	}
	plain, entries := fieldsOf(element)
	newPlain, newEntries := fieldsOf(successor)
	set := func(fields []field) []field { return slices.DeleteFunc(fields, func(x field) bool { return x.zero }) }
	return slices.Equal(set(plain), set(newPlain)) && !slices.ContainsFunc(entries, func(x field) bool { return !slices.Contains(newEntries, x) })
}

// facetOwning returns the facet that manages a whole attribute. An outside change
// to the attribute shows as drift on that sibling.
func (f *family) facetOwning(path addr.Path) *member {
	attribute, _ := path[0].Field()
	for _, sibling := range f.now.all {
		side, isFacet := f.facet(sibling.object)
		_, exact := f.parent.actual[side]
		if isFacet && (side == attribute || !exact && sameStem(words(side)[0], words(attribute)[0])) {
			return sibling
		}
	}
	return nil
}

// sameStem reports whether two words differ at most in their endings, as
// accelerate and acceleration do.
func sameStem(a, b string) bool {
	const stem = 8
	return a[:min(stem, len(a))] == b[:min(stem, len(b))]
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

// speaksOfRival reports whether a sibling is named for another collection of the
// parent, so that an open egress rule never excuses an open ingress rule.
func (f *family) speaksOfRival(sibling *member, path addr.Path) bool {
	own := f.ownWords(sibling)
	speaksOf := func(name string) bool {
		return sibling.names[name] != nil || slices.Contains(own, name) || sibling.latest()[name] == true
	}
	attribute, _ := path[0].Field()
	if sibling.latest()[attribute] == false { // as in egress = false
		return true
	}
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
