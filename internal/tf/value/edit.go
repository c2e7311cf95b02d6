package value

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// With returns a copy of v that has another value at a path. It shares all else with v.
func With(v any, path addr.Path, replacement any) any {
	edited := Edit(v)
	edited.Set(path, replacement)
	return edited.Value
}

// Edited is a copy of a value, which shares with the original all that was not set.
type Edited struct {
	Value any
	// copied has the objects and lists that are no longer shared. Each is copied only once.
	copied copies
}

// copies stands for an object or a list, and has its members that are copies too. It is nil for one that is shared.
type copies map[addr.Key]copies

// Edit starts a copy of v.
func Edit(v any) *Edited { return &Edited{Value: v} }

// Set puts a value at a path.
func (e *Edited) Set(path addr.Path, replacement any) {
	e.Value, e.copied = set(e.Value, e.copied, path, replacement)
}

func set(v any, copied copies, path addr.Path, replacement any) (any, copies) {
	if len(path) == 0 {
		return replacement, nil
	}
	key := keyOf(path[0])
	if name, ok := path[0].Field(); ok {
		object, isObject := v.(map[string]any)
		if copied == nil || !isObject {
			shared := object
			object, copied = make(map[string]any, len(shared)+1), copies{}
			maps.Copy(object, shared)
		}
		old, had := object[name]
		object[name], copied[key] = set(old, copied[key], path[1:], replacement)
		if had && object[name] == nil && path[0].Attr == "" {
			delete(object, name) // a map loses the key, where an object keeps the attribute
		}
		return object, copied
	}
	list, isList := v.([]any)
	if copied == nil || !isList {
		list, copied = slices.Clone(list), copies{}
	}
	index := key.Index()
	list = append(list, make([]any, max(0, index+1-len(list)))...)
	list[index], copied[key] = set(list[index], copied[key], path[1:], replacement)
	return list, copied
}
