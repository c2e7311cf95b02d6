package sibling

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// splitSuperseded picks out the removed elements that are old versions of added ones.
// An apply that edits a sibling does not update the parent's state, so the next
// refresh shows the old element gone and the new one added.
func (set *siblingSet) splitSuperseded(path addr.Path, removed, added []any) (superseded, others []any) {
	if len(removed) == 0 {
		return nil, nil
	}
	keys := make([][]leaf, len(added))
	for i, successor := range added {
		keys[i] = set.keyOf(path, successor)
	}
	for _, element := range removed {
		_, isObject := element.(map[string]any)
		scalars, _ := leavesOf(element)
		if isObject && (slices.ContainsFunc(added, func(successor any) bool { return supersedes(successor, element) }) ||
			slices.ContainsFunc(keys, func(key []leaf) bool { return len(key) > 0 && containsAll(scalars, key) })) {
			superseded = append(superseded, element)
		} else {
			others = append(others, element)
		}
	}
	return superseded, others
}

// supersedes reports whether successor has the name of element or, if that has
// none, is the same but for more entries.
func supersedes(successor, element any) bool {
	namePath := addr.Path{{Attr: "name"}}
	if name, _ := value.Get(element, namePath).(string); name != "" {
		return value.Get(successor, namePath) == name
	}
	scalars, entries := leavesOf(element)
	newScalars, newEntries := leavesOf(successor)
	isZero := func(x leaf) bool { return x.zero }
	return slices.Equal(slices.DeleteFunc(scalars, isZero), slices.DeleteFunc(newScalars, isZero)) && containsAll(newEntries, entries)
}

// keyOf returns the leaves that identify a sibling's element, as the destination
// identifies a route. They are those that repeat the sibling's resource identity.
// It returns nil if the element shows only a part of that identity.
func (set *siblingSet) keyOf(path addr.Path, element any) (key []leaf) {
	if _, isObject := element.(map[string]any); !isObject {
		return nil
	}
	makers := set.explainAddition(path, element)
	if len(makers) != 1 {
		return nil
	}
	scalars, _ := leavesOf(element)
	for name, part := range makers[0].Identity {
		text := value.LeafKey(part)
		ofParent := set.isParentID(text) || text == value.LeafKey(set.parent.Identity[name]) || text == value.LeafKey(set.parent.Actual[name])
		if _, isFlag := part.(bool); isFlag || value.IsEmpty(part) || ofParent {
			continue
		}
		repeats := slices.DeleteFunc(slices.Clone(scalars), func(x leaf) bool { return x.text != text })
		if len(repeats) == 0 {
			return nil
		}
		key = append(key, repeats...)
	}
	return key
}

func containsAll(leaves, wanted []leaf) bool {
	return !slices.ContainsFunc(wanted, func(x leaf) bool { return !slices.Contains(leaves, x) })
}

// explainWithdrawal returns the siblings whose last apply can have taken elements out of a list
// that the code leaves to them. An apply that undoes a sibling's drift does so: it first writes the
// drifted element into the parent's state. That element is now in no sibling and in no code.
func (set *siblingSet) explainWithdrawal(delta value.Delta, removed, added []any) []*sibling {
	isClaimed := func(element any) bool { return len(set.explainAddition(delta.Path, element)) > 0 }
	if len(removed) == 0 || !set.parent.Omits(delta.Path) || slices.ContainsFunc(removed, isClaimed) {
		return nil
	}
	if owner := set.holderOfAll(delta); owner != nil {
		return owner
	}
	// Elements with no name and no key are paired by number: one went for each that a sibling brought.
	isAnonymous := func(element any) bool {
		members, isObject := element.(map[string]any)
		return isObject && value.IsEmpty(members["name"]) && len(set.keyOf(delta.Path, element)) == 0
	}
	successors := slices.DeleteFunc(slices.Clone(added), func(element any) bool { return !isAnonymous(element) })
	if len(removed) > len(successors) {
		return nil
	}
	return set.explainAddition(delta.Path, successors[0])
}

// holderOfAll returns a sibling that lists just the elements that the parent has now.
func (set *siblingSet) holderOfAll(delta value.Delta) []*sibling {
	after, _ := delta.After.([]any)
	if len(after) == 0 {
		return nil
	}
	return first(set.explainAddition(delta.Path, after[0]), func(s *sibling) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(s.attributes)), func(member any) bool { return value.Equal(member, after, nil) })
	})
}
