package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// account splits a change into the share that siblings made and the rest, which
// is nil where they made all of it. Any doubt leaves a value in the rest: a
// false alarm can be accepted, and a hidden firewall rule cannot be seen.
func (f *family) account(delta value.Delta) (share value.Delta, rest *value.Delta, siblings []addr.Instance) {
	if owner := f.facetOwning(delta.Path); owner != nil {
		return delta, nil, []addr.Instance{owner.address}
	}
	at := slices.IndexFunc(delta.Path, func(step addr.Step) bool { return step.Key.Kind() == addr.CountKey })
	before, _ := delta.Before.([]any)
	after, isList := delta.After.([]any)
	switch {
	case at > 0 && f.parentWrites(delta.Path[:1]):
		// A sibling adds elements, and does not edit those that the code writes.
		return delta, nil, nil
	case at > 0 && f.parent.shape == nil:
		// Without a schema a set is compared by position, and a value means nothing
		// apart from the rest of its element.
		return delta, nil, addresses(f.explainReplacement(delta.Path[:at+1]))
	case !isList && len(before) == 0 && value.IsEmpty(delta.After):
		return delta, nil, addresses(f.explainLoss(delta.Path, delta.Before))
	case !isList && len(before) == 0:
		return delta, nil, addresses(f.explainGain(delta.Path, delta.After))
	}
	elem := f.parent.shape.At(delta.Path).Child("")
	removed, added := value.Elements(before, after, elem)
	takenAway, lost, byRemoval := partition(f.explainLoss, delta.Path, removed)
	putIn, rogue, byAddition := partition(f.explainGain, delta.Path, added)
	superseded, lost := f.splitSuperseded(delta.Path, lost, putIn)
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
	if _, lost := f.splitSuperseded(list, []any{before}, []any{after}); len(lost) > 0 && len(f.explainLoss(list, before)) == 0 {
		return nil
	}
	return f.explainGain(list, after)
}

func (f *family) explainGain(path addr.Path, v any) []*member { return f.explain(f.now, path, v) }

// explainLoss returns the siblings that accounted for a value before the refresh,
// if none does now. One that still holds it has not noticed that it is gone.
func (f *family) explainLoss(path addr.Path, v any) []*member {
	if len(f.explain(f.now, path, v)) > 0 {
		return nil
	}
	return f.explain(f.then, path, v)
}

// parentWrites reports whether the parent's own code is known to set a path.
func (f *family) parentWrites(path addr.Path) bool {
	return f.parent.block != nil && f.parent.block.sets(path)
}

func partition(explain func(addr.Path, any) []*member, path addr.Path, elements []any) (made, others []any, by []*member) {
	for _, element := range elements {
		if makers := explain(path, element); len(makers) > 0 {
			made, by = append(made, element), append(by, makers...)
		} else {
			others = append(others, element)
		}
	}
	return made, others, by
}

// explain returns the siblings that together account for a value, or none.
func (f *family) explain(among members, path addr.Path, v any) []*member {
	if _, isObject := v.(map[string]any); isObject {
		return f.explainObject(among, path, v)
	}
	key := path[len(path)-1].Key
	if key.Kind() == addr.ForEachKey {
		if facet := f.facetHolding(among, path, v); facet != nil {
			return facet
		}
	}
	if value.IsZero(v) {
		return nil
	}
	text := leafKey(v)
	holders := among.byValue[text]
	at := slices.IndexFunc(holders, func(sibling *member) bool {
		if key.Kind() == addr.ForEachKey {
			return sibling.names[key.Name()] != nil // a resource that manages one entry of a map
		}
		return f.means(sibling, path, text)
	})
	if at < 0 {
		return nil
	}
	return holders[at : at+1]
}

// means reports whether a sibling holds a plain value for the sake of the parent's
// attribute, and not by chance.
func (f *family) means(sibling *member, path addr.Path, text string) bool {
	name := value.LastName(path[:1])
	attribute := words(name)
	named := sharesWord(attribute, f.ownWords(sibling))
	if _, inList := value.Get(f.parent.actual, path).([]any); inList {
		singular := strings.TrimSuffix(name, "s")
		if slices.ContainsFunc(sibling.names[text], func(held string) bool { return held == name || held == singular+"_id" }) {
			return true // as security_group_id is one of security_groups
		}
		named = named || sharesWord(attribute, words(strings.Join(sibling.names[text], "_")))
	}
	const distinctive = 16
	unlikelyByChance := len(text) >= distinctive && !f.isIdentity(text) && !f.parentWrites(path)
	return (named || unlikelyByChance) && !f.speaksOfRival(sibling, path)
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
