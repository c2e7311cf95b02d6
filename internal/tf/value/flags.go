package value

import (
	"maps"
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
	found := Flagged(flags, path)
	Leaves(Get(flags, path), func(_ addr.Path, leaf any) { found = found || leaf == true })
	return found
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

// WithFlagged returns a copy of v that has a replacement wherever a tree of flags is true. It shares all else with v.
func WithFlagged(v, flags, replacement any) (result any, replaced bool) {
	switch flags := flags.(type) {
	case map[string]any:
		old, _ := v.(map[string]any)
		var object map[string]any
		for name, inner := range flags {
			if member, changed := WithFlagged(old[name], inner, replacement); changed {
				if object == nil {
					object = make(map[string]any, len(old))
					maps.Copy(object, old)
				}
				object[name] = member
			}
		}
		if object != nil {
			return object, true
		}
	case []any:
		old, _ := v.([]any)
		list := slices.Clone(old)
		for i, inner := range flags {
			if element, changed := WithFlagged(Get(v, addr.Path{{Key: addr.IntKey(i)}}), inner, replacement); changed {
				list = append(list, make([]any, max(0, i+1-len(list)))...)
				list[i], replaced = element, true
			}
		}
		if replaced {
			return list, true
		}
	case bool:
		if flags {
			return replacement, true
		}
	}
	return v, false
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
