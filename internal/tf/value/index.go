package value

import (
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// PathIndex finds numbered things by their paths, of which one object may have thousands.
// As in [addr.Path.Contains], an attribute and a map key of the same name are one.
// The zero PathIndex is empty, and a nil one can be asked too.
type PathIndex struct {
	here  []int
	below map[addr.Key]*PathIndex
}

func keyOf(step addr.Step) addr.Key {
	if step.Attr != "" {
		return addr.StringKey(step.Attr)
	}
	return step.Key
}

// IndexPaths numbers things by their place in a list.
func IndexPaths[T any](things []T, pathOf func(T) addr.Path) *PathIndex {
	x := &PathIndex{}
	for i, thing := range things {
		x.Add(pathOf(thing), i)
	}
	return x
}

// Add puts a number at a path.
func (x *PathIndex) Add(path addr.Path, number int) {
	for _, step := range path {
		if x.below == nil {
			x.below = map[addr.Key]*PathIndex{}
		}
		if x.below[keyOf(step)] == nil {
			x.below[keyOf(step)] = &PathIndex{}
		}
		x = x.below[keyOf(step)]
	}
	x.here = append(x.here, number)
}

// Around returns the numbers whose paths contain a path, from the widest down.
func (x *PathIndex) Around(path addr.Path) (numbers []int) {
	for i := 0; x != nil; i++ {
		numbers = append(numbers, x.here...)
		if i == len(path) {
			break
		}
		x = x.below[keyOf(path[i])]
	}
	return numbers
}

// Inside returns the numbers whose paths go on from a path, in ascending order.
func (x *PathIndex) Inside(path addr.Path) (numbers []int) {
	for i := 0; x != nil && i < len(path); i++ {
		x = x.below[keyOf(path[i])]
	}
	if x != nil {
		numbers = x.appendBelow(nil)
	}
	slices.Sort(numbers)
	return numbers
}

func (x *PathIndex) appendBelow(numbers []int) []int {
	for _, inner := range x.below {
		numbers = inner.appendBelow(append(numbers, inner.here...))
	}
	return numbers
}

// Overlapping returns the numbers inside a path, and then those around it.
func (x *PathIndex) Overlapping(path addr.Path) []int {
	return append(x.Inside(path), x.Around(path)...)
}
