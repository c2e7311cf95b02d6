package value

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Attributes decodes an object's attributes as raw state stores them. It takes
// off the {"value": ..., "type": ...} around those of dynamic type, which a plan
// does not have.
func Attributes(raw []byte) map[string]any { return SharedAttributes(raw, nil) }

// SharedAttributes is [Attributes] for many objects that are kept. What they have
// in common is in memory once, so no attribute's value may be changed.
func SharedAttributes(raw []byte, shared *rawjson.Shared) map[string]any {
	attributes := shared.DecodeObject(raw) // the state reader has checked it
	for name, member := range attributes {
		wrapper, _ := member.(map[string]any)
		if inner, has := wrapper["value"]; has && len(wrapper) == 2 && isType(wrapper["type"]) {
			attributes[name] = inner
		}
	}
	return attributes
}

func isType(v any) bool {
	if list, _ := v.([]any); len(list) >= 2 {
		name, _ := list[0].(string)
		return slices.Contains([]string{"list", "set", "map", "tuple", "object"}, name)
	}
	name, _ := v.(string)
	return slices.Contains([]string{"string", "number", "bool", "dynamic"}, name)
}

// Marks adapts the sensitive paths of an object in raw state to its [Attributes], which
// have no "value" wrapper. As "value" may also be a real member, a path with that step
// is returned both with it and without.
func Marks(paths []addr.Path) []addr.Path {
	marks := slices.Clip(paths)
	for _, path := range paths {
		if len(path) > 1 && path[1].Attr == "value" {
			marks = append(marks, slices.Concat(path[:1], path[2:]))
		}
	}
	return marks
}
