package drift

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// split splits a change into the share that siblings made and the rest, which
// is nil where they made all of it. Any doubt leaves a value in the rest: a
// false alarm can be accepted, and a hidden firewall rule cannot be seen.
func (set *siblingSet) split(delta value.Delta) (share value.Delta, rest *value.Delta, siblings []addr.Instance) {
	if owner := set.subresourceOwning(delta.Path); owner != nil {
		return delta, nil, []addr.Instance{owner.address}
	}
	at := slices.IndexFunc(delta.Path, func(step addr.Step) bool { return step.Key.Kind() == addr.CountKey })
	before, _ := delta.Before.([]any)
	after, isList := delta.After.([]any)
	switch {
	case at > 0 && set.parentWrites(delta.Path[:1]):
		// A sibling adds elements, and does not edit those that the code writes.
		return delta, nil, nil
	case at > 0 && set.parent.shape == nil:
		// Without a schema a set is compared by position, and a value means nothing
		// apart from the rest of its element.
		return delta, nil, addresses(set.explainReplacement(delta.Path[:at+1]))
	case !isList && len(before) == 0 && value.IsEmpty(delta.After):
		return delta, nil, addresses(set.explainLoss(delta.Path, delta.Before))
	case !isList && len(before) == 0:
		return delta, nil, addresses(set.explainGain(delta.Path, delta.After))
	}
	elem := set.parent.shape.At(delta.Path).Child("")
	removed, added := value.Elements(before, after, elem)
	takenAway, lost, byRemoval := partition(set.explainLoss, delta.Path, removed)
	putIn, foreign, byAddition := partition(set.explainGain, delta.Path, added)
	superseded, lost := set.splitSuperseded(delta.Path, lost, putIn)
	takenAway = append(takenAway, superseded...)
	apply := func(removed, added []any) *value.Delta {
		kept, _ := value.Elements(before, removed, elem)
		return &value.Delta{Path: delta.Path, Before: delta.Before, After: append(append([]any{}, kept...), added...)}
	}
	siblings = addresses(append(byRemoval, byAddition...))
	if len(lost)+len(foreign) == 0 {
		return delta, nil, siblings
	}
	return *apply(takenAway, putIn), apply(lost, foreign), siblings
}

// explainReplacement returns the siblings that account for both the old and the
// new element at a path, or none.
func (set *siblingSet) explainReplacement(path addr.Path) []*sibling {
	before, after := value.Get(set.parent.recorded, path), value.Get(set.parent.actual, path)
	list := path[:len(path)-1]
	if _, lost := set.splitSuperseded(list, []any{before}, []any{after}); len(lost) > 0 && len(set.explainLoss(list, before)) == 0 {
		return nil
	}
	return set.explainGain(list, after)
}

func (set *siblingSet) explainGain(path addr.Path, v any) []*sibling {
	return set.explain(set.actual, path, v)
}

// explainLoss returns the siblings that accounted for a value before the refresh,
// if none does now. One that still holds it has not noticed that it is gone.
func (set *siblingSet) explainLoss(path addr.Path, v any) []*sibling {
	if len(set.explain(set.actual, path, v)) > 0 {
		return nil
	}
	return set.explain(set.recorded, path, v)
}

// parentWrites reports whether the parent's own code is known to set a path.
func (set *siblingSet) parentWrites(path addr.Path) bool {
	return set.parent.block != nil && set.parent.block.sets(path)
}

func partition(explain func(addr.Path, any) []*sibling, path addr.Path, elements []any) (made, others []any, by []*sibling) {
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
func (set *siblingSet) explain(index siblingIndex, path addr.Path, v any) []*sibling {
	if _, isObject := v.(map[string]any); isObject {
		return set.explainObject(index, path, v)
	}
	key := path[len(path)-1].Key
	if key.Kind() == addr.ForEachKey {
		if owner := set.subresourceHolding(index, path, v); owner != nil {
			return owner
		}
	}
	if value.IsZero(v) {
		return nil
	}
	text := leafKey(v)
	candidates := index.byValue[text]
	at := slices.IndexFunc(candidates, func(s *sibling) bool {
		if key.Kind() == addr.ForEachKey {
			return s.namesByValue[key.Name()] != nil // a resource that manages one entry of a map
		}
		return set.holdsOnPurpose(s, path, text)
	})
	if at < 0 {
		return nil
	}
	return candidates[at : at+1]
}

// holdsOnPurpose reports whether a sibling holds a plain value for the sake of the parent's
// attribute, and not by chance.
func (set *siblingSet) holdsOnPurpose(s *sibling, path addr.Path, text string) bool {
	name := value.LastName(path[:1])
	attribute := nameParts(name)
	named := sharePart(attribute, set.ownTypeParts(s))
	if _, inList := value.Get(set.parent.actual, path).([]any); inList {
		singular := strings.TrimSuffix(name, "s")
		if slices.ContainsFunc(s.namesByValue[text], func(held string) bool { return held == name || held == singular+"_id" }) {
			return true // as security_group_id is one of security_groups
		}
		named = named || sharePart(attribute, nameParts(strings.Join(s.namesByValue[text], "_")))
	}
	const distinctive = 16
	unlikelyByChance := len(text) >= distinctive && !set.isParentID(text) && !set.parentWrites(path)
	return (named || unlikelyByChance) && !set.managesOtherList(s, path)
}

// ownTypeParts returns the words of a sibling's type that the parent's lacks.
func (set *siblingSet) ownTypeParts(s *sibling) []string {
	parent := nameParts(set.parent.address.Type)
	return slices.DeleteFunc(nameParts(s.address.Type), func(word string) bool { return slices.Contains(parent, word) })
}

// managesOtherList reports whether a sibling is named for another collection of the
// parent, so that an open egress rule never excuses an open ingress rule.
func (set *siblingSet) managesOtherList(s *sibling, path addr.Path) bool {
	own := set.ownTypeParts(s)
	speaksOf := func(name string) bool {
		return s.namesByValue[name] != nil || slices.Contains(own, name) || s.latest()[name] == true
	}
	attribute, _ := path[0].Field()
	if s.latest()[attribute] == false { // as in egress = false
		return true
	}
	if speaksOf(attribute) {
		return false
	}
	for name, v := range set.parent.actual {
		if _, isList := v.([]any); isList && speaksOf(name) {
			return true
		}
	}
	return false
}

func addresses(siblings []*sibling) []addr.Instance {
	var list []addr.Instance
	for _, s := range siblings {
		list = append(list, s.address)
	}
	slices.SortFunc(list, addr.Instance.Compare)
	return slices.Compact(list)
}
