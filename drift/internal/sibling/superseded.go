package sibling

import (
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
