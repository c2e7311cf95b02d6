package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// splitSuperseded picks out the elements that went only because an apply changed
// a sibling, or folded one more into them. The parent's state lags one apply behind.
func (set *siblingSet) splitSuperseded(path addr.Path, removed, successors []any) (superseded, lost []any) {
	if len(removed) == 0 {
		return nil, nil
	}
	keys := make([][]leaf, len(successors))
	for i, successor := range successors {
		keys[i] = set.keyOf(path, successor)
	}
	for _, element := range removed {
		if slices.ContainsFunc(successors, func(successor any) bool { return supersedes(successor, element) }) ||
			slices.ContainsFunc(keys, func(key []leaf) bool { return hasKey(element, key) }) {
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
	scalars, entries := leavesOf(element)
	newScalars, newEntries := leavesOf(successor)
	set := func(fields []leaf) []leaf { return slices.DeleteFunc(fields, func(x leaf) bool { return x.zero }) }
	return slices.Equal(set(scalars), set(newScalars)) && !slices.ContainsFunc(entries, func(x leaf) bool { return !slices.Contains(newEntries, x) })
}

// keyOf returns the fields that tell a sibling's element from all others, as the
// destination does a route. They are those that repeat the resource identity which
// the provider gives the sibling. It is nil where the element shows only a part of that.
func (set *siblingSet) keyOf(path addr.Path, element any) (key []leaf) {
	if _, isObject := element.(map[string]any); !isObject {
		return nil
	}
	makers := set.explainGain(path, element)
	if len(makers) != 1 {
		return nil
	}
	scalars, _ := leavesOf(element)
	for name, part := range makers[0].resourceIdentity {
		text := leafKey(part)
		ofParent := set.isParentID(text) || text == leafKey(set.parent.resourceIdentity[name]) || text == leafKey(set.parent.actual[name])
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

func hasKey(element any, key []leaf) bool {
	if _, isObject := element.(map[string]any); !isObject || len(key) == 0 {
		return false
	}
	scalars, _ := leavesOf(element)
	return !slices.ContainsFunc(key, func(x leaf) bool { return !slices.Contains(scalars, x) })
}
