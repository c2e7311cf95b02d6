package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// splitSuperseded picks out the elements that went only because an apply changed
// a sibling, or folded one more into them. The parent's state lags one apply behind.
func (f *family) splitSuperseded(path addr.Path, removed, successors []any) (superseded, lost []any) {
	if len(removed) == 0 {
		return nil, nil
	}
	keys := make([][]field, len(successors))
	for i, successor := range successors {
		keys[i] = f.keyOf(path, successor)
	}
	for _, element := range removed {
		if slices.ContainsFunc(successors, func(successor any) bool { return supersedes(successor, element) }) ||
			slices.ContainsFunc(keys, func(key []field) bool { return hasKey(element, key) }) {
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

// keyOf returns the fields that tell a sibling's element from all others, as the
// destination does a route. They are those that repeat the resource identity which
// the provider gives the sibling. It is nil where the element shows only a part of that.
func (f *family) keyOf(path addr.Path, element any) (key []field) {
	if _, isObject := element.(map[string]any); !isObject {
		return nil
	}
	makers := f.explainGain(path, element)
	if len(makers) != 1 {
		return nil
	}
	plain, _ := fieldsOf(element)
	for name, part := range makers[0].resourceIdentity {
		text := leafKey(part)
		ofParent := f.isIdentity(text) || text == leafKey(f.parent.resourceIdentity[name]) || text == leafKey(f.parent.actual[name])
		if _, isFlag := part.(bool); isFlag || value.IsEmpty(part) || ofParent {
			continue
		}
		repeats := slices.DeleteFunc(slices.Clone(plain), func(x field) bool { return x.text != text })
		if len(repeats) == 0 {
			return nil
		}
		key = append(key, repeats...)
	}
	return key
}

func hasKey(element any, key []field) bool {
	if _, isObject := element.(map[string]any); !isObject || len(key) == 0 {
		return false
	}
	plain, _ := fieldsOf(element)
	return !slices.ContainsFunc(key, func(x field) bool { return !slices.Contains(plain, x) })
}
