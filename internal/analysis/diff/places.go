package diff

import (
	"slices"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// places is a set of objects and outputs.
type places map[place]bool

// outputPlace stands apart from every object, whose address has a type.
func outputPlace(output compare.Output) place { return place{deposed: output.Path.String()} }

func placesOf(object compare.Object) (ends []place) {
	for _, end := range []*state.Object{object.Before, object.After} {
		if end != nil {
			ends = append(ends, placeOf(end))
		}
	}
	return ends
}

func placesIn(diff *compare.Diff) places {
	set := places{}
	for _, object := range diff.Objects {
		for _, at := range placesOf(object) {
			set[at] = true
		}
	}
	for _, output := range diff.Outputs {
		set[outputPlace(output)] = true
	}
	return set
}

func (p places) meets(other places) bool {
	for at := range other {
		if p[at] {
			return true
		}
	}
	return false
}

// of returns the part of a diff that is at these places.
func (p places) of(diff *compare.Diff) *compare.Diff {
	has := func(at place) bool { return p[at] }
	return &compare.Diff{
		Objects: slices.DeleteFunc(slices.Clone(diff.Objects), func(o compare.Object) bool { return !slices.ContainsFunc(placesOf(o), has) }),
		Outputs: slices.DeleteFunc(slices.Clone(diff.Outputs), func(o compare.Output) bool { return !has(outputPlace(o)) }),
	}
}
