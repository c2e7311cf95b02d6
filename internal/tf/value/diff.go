package value

import (
	"bytes"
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
	// Sensitive holds trees of flags, such as a plan's before_sensitive. A value that one of them
	// flags, or that its shape calls sensitive, is compared whole, since even its keys may be secret.
	Sensitive []any
	// Indexed reports whether the list at a path is to be compared by index even
	// if it grew or shrank, so long as no element moved. It may be nil.
	Indexed func(addr.Path) bool
}

// Diff returns the narrowest places where two values at a path differ, in a
// fixed order. It stops at sets and at lists that changed length, whose
// elements have no address that would hold on both sides.
func (d Differ) Diff(path addr.Path, before, after any, shape *Shape) []Delta {
	w := diffWalk{
		speller: speller{map[string]int{}, map[shapedList]int{}},
		indexed: d.Indexed, path: slices.Clip(path), differing: map[[2]uintptr]bool{},
	}
	if !w.identical(before, after) {
		w.compare(before, after, shape, flagsAt(d.Sensitive, path))
	}
	return w.deltas
}

// diffWalk is the work on one pair of values. It looks at each part of them a few times at
// most, however deep that lies.
type diffWalk struct {
	speller
	indexed func(addr.Path) bool
	// path leads to the values that are being compared, and is used again for the next.
	path   addr.Path
	deltas []Delta
	// differing holds the pairs of objects and of lists that are known not to be identical.
	differing map[[2]uintptr]bool
}

// compare adds the deltas of two values that are not identical.
func (w *diffWalk) compare(before, after any, shape *Shape, sensitive []any) {
	found := len(w.deltas)
	if len(w.path) == 0 || !shape.Traits().Sensitive && !slices.Contains(sensitive, any(true)) {
		w.inside(before, after, shape, sensitive)
	}
	switch {
	case len(w.deltas) > found:
	case !w.equal(before, after, shape):
		w.add(before, after, Changed)
	case shape.Kind() == Unknown && !w.sameOrder(before, after):
		w.add(before, after, Reordered)
	default:
		w.add(before, after, Respelled)
	}
}

func (w *diffWalk) add(before, after any, meaning Meaning) {
	w.deltas = append(w.deltas, Delta{slices.Clone(w.path), before, after, meaning})
}

func (w *diffWalk) inside(before, after any, shape *Shape, sensitive []any) {
	oldObject, wasObject := before.(map[string]any)
	newObject, isObject := after.(map[string]any)
	if wasObject && (isObject || after == nil) || isObject && before == nil {
		w.members(oldObject, newObject, shape, sensitive)
		return
	}
	oldList, _ := before.([]any)
	newList, _ := after.([]any)
	resized := len(oldList) != len(newList)
	if resized && (shape.Kind() != List || w.indexed == nil || !w.indexed(w.path)) || !w.alignedByIndex(oldList, newList, shape) {
		return
	}
	depth := len(w.path)
	for i := range max(len(oldList), len(newList)) {
		w.path = append(w.path, addr.Step{Key: addr.IntKey(i)})
		switch {
		case i >= len(oldList):
			w.add(nil, newList[i], Changed)
		case i >= len(newList):
			w.add(oldList[i], nil, Changed)
		case !w.identical(oldList[i], newList[i]):
			w.compare(oldList[i], newList[i], shape.Child(""), flagsAt(sensitive, w.path[depth:]))
		}
		w.path = w.path[:depth]
	}
}

func (w *diffWalk) members(before, after map[string]any, shape *Shape, sensitive []any) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	depth := len(w.path)
	for _, name := range slices.Compact(names) {
		old, was := before[name]
		now, is := after[name]
		if w.identical(old, now) {
			continue
		}
		step := shape.step(name, depth)
		w.path = append(w.path, step)
		if step.Attr == "" && was != is && (old == "" || now == "") {
			w.add(old, now, Changed) // a tag with an empty value
		} else {
			w.compare(old, now, shape.Child(name), flagsAt(sensitive, w.path[depth:]))
		}
		w.path = w.path[:depth]
	}
}

// identical is [reflect.DeepEqual], but remembers the way down to a difference.
func (w *diffWalk) identical(a, b any) bool {
	oldObject, _ := a.(map[string]any)
	newObject, _ := b.(map[string]any)
	oldList, _ := a.([]any)
	newList, _ := b.([]any)
	if (len(oldObject) == 0 || len(oldObject) != len(newObject)) && (len(oldList) == 0 || len(oldList) != len(newList)) {
		return reflect.DeepEqual(a, b)
	}
	pair := [2]uintptr{reflect.ValueOf(a).Pointer(), reflect.ValueOf(b).Pointer()}
	if !w.differing[pair] && maps.EqualFunc(oldObject, newObject, w.identical) && slices.EqualFunc(oldList, newList, w.identical) {
		return true
	}
	w.differing[pair] = true
	return false
}

func (w *diffWalk) equal(a, b any, shape *Shape) bool {
	return bytes.Equal(w.spell(nil, a, shape), w.spell(nil, b, shape))
}

// alignedByIndex reports whether two lists can be compared index by index, which
// they can if no element has moved.
func (w *diffWalk) alignedByIndex(before, after []any, shape *Shape) bool {
	if len(before) == 0 || len(after) == 0 || shape.Kind() == Set {
		return false
	}
	if _, isObject := before[0].(map[string]any); shape.Kind() == Unknown && !isObject {
		return false
	}
	was, is := w.each(before, shape.Child("")), w.each(after, shape.Child(""))
	differing := 0
	for i := range was {
		if i >= len(is) || was[i] != is[i] {
			differing++
		}
	}
	return len(without(before, was, is)) == differing
}

// sameOrder reports whether two equal values have their lists in one order, at any depth.
func (w *diffWalk) sameOrder(before, after any) bool {
	oldObject, _ := before.(map[string]any)
	newObject, _ := after.(map[string]any)
	for name, member := range oldObject {
		if !w.sameOrder(member, newObject[name]) {
			return false
		}
	}
	oldList, _ := before.([]any)
	newList, _ := after.([]any)
	return slices.EqualFunc(oldList, newList, func(a, b any) bool { return w.equal(a, b, nil) && w.sameOrder(a, b) })
}
