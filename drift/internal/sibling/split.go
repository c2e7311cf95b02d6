package sibling

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// split attributes a list element by element, and any other value as a whole.
func (set *siblingSet) split(delta value.Delta) Split {
	if owner := set.subresourceOwning(value.LastName(delta.Path[:1])); owner != nil {
		return Split{By: []addr.Instance{owner.Address}, Share: delta}
	}
	indexAt := slices.IndexFunc(delta.Path, isIndex)
	before, _ := delta.Before.([]any)
	after, isList := delta.After.([]any)
	switch {
	case isMapEntry(delta.Path) && !isList && !value.IsEmpty(delta.After) && len(before) == 0:
		return Split{By: addresses(set.explainAddition(delta.Path, delta.After)), Share: delta}
	case indexAt > 0 && set.parent.Sets(delta.Path[:1]):
		// A sibling adds elements, and does not edit those that the parent's code sets.
		return Split{}
	case indexAt > 0 && set.parent.Shape == nil:
		// Without a schema a set was compared by position, so the change to one
		// field may really be one element in the place of another.
		return Split{By: addresses(set.explainReplacement(delta.Path[:indexAt+1])), Share: delta}
	case !isList && len(before) == 0 && value.IsEmpty(delta.After):
		return Split{By: addresses(set.explainRemoval(delta.Path, delta.Before)), Share: delta}
	case !isList && len(before) == 0:
		makers := set.explainAddition(delta.Path, delta.After)
		if makers == nil && value.IsEmpty(delta.Before) && len(delta.Path) == 1 {
			makers = first(set.actual.all, func(s *sibling) bool { return s.leavesUntold(value.LastName(delta.Path)) })
		}
		return Split{By: addresses(makers), Share: delta}
	}
	elem := set.parent.Shape.At(delta.Path).Child("")
	removed, added := value.Elements(before, after, elem)
	removed, otherRemoved, removers := partition(set.explainRemoval, delta.Path, removed)
	added, otherAdded, adders := partition(set.explainAddition, delta.Path, added)
	superseded, otherRemoved := set.splitSuperseded(delta.Path, otherRemoved, added)
	if keepers := set.explainWithdrawal(delta, otherRemoved, added); keepers != nil {
		superseded, otherRemoved, adders = append(superseded, otherRemoved...), nil, append(adders, keepers...)
	}
	by := addresses(append(removers, adders...))
	if len(otherRemoved)+len(otherAdded) == 0 {
		return Split{By: by, Share: delta}
	}
	apply := func(removed, added []any) value.Delta {
		kept, _ := value.Elements(before, removed, elem)
		return value.Delta{Path: delta.Path, Before: delta.Before, After: append(append([]any{}, kept...), added...)}
	}
	return Split{By: by, Share: apply(append(removed, superseded...), added), Rest: new(apply(otherRemoved, otherAdded))}
}

func isMapEntry(path addr.Path) bool { return path[len(path)-1].Key.Kind() == addr.ForEachKey }

// leavesUntold reports whether a sibling makes the thing that an attribute of the parent names,
// though its provider did not read the id back. A NAT gateway does so with its network interface.
func (s *sibling) leavesUntold(attribute string) bool {
	id, declared := s.attributes[attribute+"_id"]
	return declared && value.IsEmpty(id) && s.Shape.Child(attribute+"_id").Traits().ReadOnly
}

func isIndex(step addr.Step) bool { return step.Key.Kind() == addr.CountKey }

func partition(explain func(addr.Path, any) []*sibling, path addr.Path, elements []any) (explained, others []any, by []*sibling) {
	for _, element := range elements {
		if makers := explain(path, element); len(makers) > 0 {
			explained, by = append(explained, element), append(by, makers...)
		} else {
			others = append(others, element)
		}
	}
	return explained, others, by
}

func addresses(siblings []*sibling) (list []addr.Instance) {
	for _, s := range siblings {
		list = append(list, s.Address)
	}
	slices.SortFunc(list, addr.Instance.Compare)
	return slices.Compact(list)
}

// explainReplacement returns the siblings behind the new element at a path,
// provided that siblings also explain why the old one is gone.
func (set *siblingSet) explainReplacement(path addr.Path) []*sibling {
	before, after := value.Get(set.parent.Recorded, path), value.Get(set.parent.Actual, path)
	list := path[:len(path)-1]
	superseded, _ := set.splitSuperseded(list, []any{before}, []any{after})
	if len(superseded) == 0 && len(set.explainRemoval(list, before)) == 0 {
		return nil
	}
	return set.explainAddition(list, after)
}

func (set *siblingSet) explainAddition(path addr.Path, v any) []*sibling {
	return set.explain(set.actual, path, v)
}

// explainRemoval returns the siblings that held a value before the refresh. If one
// still holds it, someone else removed it from the parent, and there are none.
func (set *siblingSet) explainRemoval(path addr.Path, v any) []*sibling {
	if len(set.explain(set.actual, path, v)) > 0 {
		return nil
	}
	return set.explain(set.recorded, path, v)
}

// explain returns the siblings that together account for a value, or none.
func (set *siblingSet) explain(index siblingIndex, path addr.Path, v any) []*sibling {
	if _, isObject := v.(map[string]any); isObject {
		return set.explainObject(index, path, v)
	}
	key := path[len(path)-1].Key
	if isMapEntry(path) && len(set.subresources) > 0 {
		owner := first(index.all, func(s *sibling) bool {
			held := value.Get(s.attributes, path)
			return set.isSubresource(s.Object) && held != nil && value.Equal(held, v, nil)
		})
		if owner != nil {
			return owner
		}
	}
	if value.IsZero(v) {
		return nil
	}
	text := value.LeafKey(v)
	return first(index.byValue[text], func(s *sibling) bool {
		if isMapEntry(path) { // it holds both key and value, as aws_ec2_tag does, or the same entry
			return s.namesByValue[key.Name()] != nil || len(path) > 2 && value.LeafKey(value.Get(s.attributes, path[len(path)-2:])) == text
		}
		return set.holdsOnPurpose(s, path, text)
	})
}

// holdsOnPurpose reports whether a scalar that a sibling holds is meant for the
// parent's attribute at path, and is not equal by chance.
func (set *siblingSet) holdsOnPurpose(s *sibling, path addr.Path, text string) bool {
	attribute, heldAs := value.LastName(path[:1]), s.namesByValue[text]
	namesAgree := sharePart(nameParts(attribute), set.ownTypeParts(s))
	if _, inList := value.Get(set.parent.Actual, path).([]any); inList {
		if slices.Contains(heldAs, attribute) || slices.Contains(heldAs, singular(attribute)+"_id") {
			return true // as security_group_id is one of security_groups
		}
		namesAgree = namesAgree || sharePart(nameParts(attribute), nameParts(strings.Join(heldAs, "_")))
	}
	distinctive := len(text) >= distinctiveLength && !set.isParentID(text) && !set.parent.Sets(path)
	return (namesAgree || distinctive) && !set.managesOtherList(s, attribute)
}

// ownTypeParts returns the parts of a sibling's type name that the parent's lacks.
func (set *siblingSet) ownTypeParts(s *sibling) []string {
	parent := nameParts(set.parent.Address.Type)
	return slices.DeleteFunc(nameParts(s.Address.Type), func(part string) bool { return slices.Contains(parent, part) })
}

// managesOtherList reports whether a sibling's type or arguments name another list
// of the parent than attribute. An open egress rule must not excuse an open ingress rule.
func (set *siblingSet) managesOtherList(s *sibling, attribute string) bool {
	own := set.ownTypeParts(s)
	mentions := func(name string) bool {
		return s.namesByValue[name] != nil || slices.Contains(own, name) || s.latest()[name] == true
	}
	if s.latest()[attribute] == false { // as in egress = false
		return true
	}
	if mentions(attribute) {
		return false
	}
	for name, v := range set.parent.Actual {
		if _, isList := v.([]any); isList && mentions(name) {
			return true
		}
	}
	return false
}
