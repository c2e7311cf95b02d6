package value

import (
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Flagged reports whether a tree of flags, such as a plan's after_unknown or
// before_sensitive, is true at path or above it.
func Flagged(flags any, path addr.Path) bool {
	for i := range path {
		if flags == true || flags == nil {
			break
		}
		flags = Get(flags, path[i:i+1])
	}
	return flags == true
}

// FlaggedWithin reports whether a tree of flags is true at path, above it or
// anywhere below it.
func FlaggedWithin(flags any, path addr.Path) bool {
	return Flagged(flags, path) || holdsFlag(Get(flags, path))
}

func holdsFlag(flags any) bool {
	if members, isObject := flags.(map[string]any); isObject {
		for _, member := range members {
			if holdsFlag(member) {
				return true
			}
		}
	}
	elements, _ := flags.([]any)
	return flags == true || slices.ContainsFunc(elements, holdsFlag)
}

// FlagsIn returns a tree of flags for a value, which is true at each path in the index.
func (x *PathIndex) FlagsIn(v any) any {
	if len(x.here) > 0 {
		return true
	}
	if list, isList := v.([]any); isList {
		flags := make([]any, len(list))
		for key, inner := range x.below {
			if key.Kind() == addr.CountKey && key.Index() < len(list) {
				flags[key.Index()] = inner.FlagsIn(list[key.Index()])
			}
		}
		return flags
	}
	object, _ := v.(map[string]any)
	flags := map[string]any{}
	for key, inner := range x.below {
		flags[key.Name()] = inner.FlagsIn(object[key.Name()])
	}
	return flags
}

// flagsAt returns the parts of some trees of flags that are about the value at a path.
func flagsAt(trees []any, path addr.Path) (inner []any) {
	for _, flags := range trees {
		if Flagged(flags, path) {
			return []any{true}
		}
		if part := Get(flags, path); part != nil {
			inner = append(inner, part)
		}
	}
	return inner
}

// SensitiveLeaves visits, in no order, the leaves at a path of v that its shape or one of some trees of flags marks.
func SensitiveLeaves(v any, shape *Shape, trees []any, path addr.Path, visit func(leaf any)) {
	v, shape, trees = Get(v, path), shape.At(path), flagsAt(trees, path)
	if shape == nil && len(trees) == 0 {
		return
	}
	switch inner := v.(type) {
	case nil:
	case map[string]any:
		for name := range inner {
			SensitiveLeaves(v, shape, trees, addr.Path{{Key: addr.StringKey(name)}}, visit)
		}
	case []any:
		for i := range inner {
			SensitiveLeaves(v, shape, trees, addr.Path{{Key: addr.IntKey(i)}}, visit)
		}
	default:
		if shape.Traits().Sensitive || slices.Contains(trees, any(true)) {
			visit(v)
		}
	}
}
