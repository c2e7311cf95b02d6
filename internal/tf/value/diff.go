package value

import (
	"maps"
	"reflect"
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Meaning says whether a [Delta] is a real change.
type Meaning uint8

// The meanings of a delta.
const (
	// Changed values differ in substance.
	Changed Meaning = iota
	// Respelled values are [Equal].
	Respelled
	// Reordered arrays have the same elements, and no schema says whether
	// their order counts.
	Reordered
)

// Delta is one place where two values differ.
type Delta struct {
	Path          addr.Path
	Before, After any
	Meaning       Meaning
}

// Differ compares values.
type Differ struct {
	// Opaque reports whether the value at a path must be compared whole, since
	// even its keys may be secret. It may be nil.
	Opaque func(addr.Path) bool
	// Indexed reports whether the list at a path is to be compared by index even
	// if it grew or shrank, so long as no element moved. It may be nil.
	Indexed func(addr.Path) bool
}

// Diff returns the narrowest places where two values at a path differ, in a
// fixed order. It stops at sets and at lists that changed length, whose
// elements have no address that would hold on both sides.
func (d Differ) Diff(path addr.Path, before, after any, shape *Shape) []Delta {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	if len(path) == 0 || d.Opaque == nil || !d.Opaque(path) {
		if deltas := d.inside(path, before, after, shape); len(deltas) > 0 {
			return deltas
		}
	}
	delta := Delta{Path: path, Before: before, After: after}
	if Equal(before, after, shape) {
		delta.Meaning = Respelled
		if shape.Kind() == Unknown && !sameOrder(before, after) {
			delta.Meaning = Reordered
		}
	}
	return []Delta{delta}
}

func (d Differ) inside(path addr.Path, before, after any, shape *Shape) []Delta {
	oldObject, wasObject := before.(map[string]any)
	newObject, isObject := after.(map[string]any)
	if wasObject && (isObject || after == nil) || isObject && before == nil {
		return d.members(path, oldObject, newObject, shape)
	}
	oldList, _ := before.([]any)
	newList, _ := after.([]any)
	resized := len(oldList) != len(newList)
	if resized && (shape.Kind() != List || d.Indexed == nil || !d.Indexed(path)) || !alignedByIndex(oldList, newList, shape) {
		return nil
	}
	var deltas []Delta
	for i := range max(len(oldList), len(newList)) {
		switch inner := path.Key(addr.IntKey(i)); {
		case i >= len(oldList):
			deltas = append(deltas, Delta{Path: inner, After: newList[i]})
		case i >= len(newList):
			deltas = append(deltas, Delta{Path: inner, Before: oldList[i]})
		default:
			deltas = append(deltas, d.Diff(inner, oldList[i], newList[i], shape.Child(""))...)
		}
	}
	return deltas
}

func (d Differ) members(path addr.Path, before, after map[string]any, shape *Shape) []Delta {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	var deltas []Delta
	for _, name := range slices.Compact(names) {
		old, was := before[name]
		now, is := after[name]
		if reflect.DeepEqual(old, now) {
			continue
		}
		step := shape.step(name, len(path))
		inner := append(slices.Clip(path), step)
		if step.Attr == "" && was != is && (old == "" || now == "") {
			deltas = append(deltas, Delta{Path: inner, Before: old, After: now}) // a tag with an empty value
			continue
		}
		deltas = append(deltas, d.Diff(inner, old, now, shape.Child(name))...)
	}
	return deltas
}

// alignedByIndex reports whether two lists can be compared index by index, which
// they can if no element has moved.
func alignedByIndex(before, after []any, shape *Shape) bool {
	if len(before) == 0 || len(after) == 0 || shape.Kind() == Set {
		return false
	}
	if _, isObject := before[0].(map[string]any); shape.Kind() == Unknown && !isObject {
		return false
	}
	differing := 0
	for i := range before {
		if i >= len(after) || !Equal(before[i], after[i], shape.Child("")) {
			differing++
		}
	}
	removed, _ := Elements(before, after, shape.Child(""))
	return len(removed) == differing
}

// sameOrder reports whether two equal values have their lists in one order, at any depth.
func sameOrder(before, after any) bool {
	oldObject, _ := before.(map[string]any)
	newObject, _ := after.(map[string]any)
	for name, member := range oldObject {
		if !sameOrder(member, newObject[name]) {
			return false
		}
	}
	oldList, _ := before.([]any)
	newList, _ := after.([]any)
	return slices.EqualFunc(oldList, newList, func(a, b any) bool { return Equal(a, b, nil) && sameOrder(a, b) })
}
