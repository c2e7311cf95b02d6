// Package facts works out what the next apply does with each object in state:
// from a plan where there is one, and otherwise from the code.
package facts

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
)

// Fates sorts the managed objects of a state. Each has the address that it
// will have after any moved blocks, and the dependencies that were recorded,
// which Terraform does not move.
type Fates struct {
	// Destroyed objects go for good, and Replaced ones are made anew.
	Destroyed, Replaced []*state.Object
	// Released objects leave state without being destroyed.
	Released []*state.Object
	Staying  []*state.Object
	// Reasons has an entry for each object that does not stay.
	Reasons map[*state.Object]report.Reason
}

func newFates() *Fates { return &Fates{Reasons: map[*state.Object]report.Reason{}} }

func (f *Fates) add(list *[]*state.Object, object *state.Object, reason report.Reason) {
	*list = append(*list, object)
	f.Reasons[object] = reason
}

// All destroys every managed object.
func All(s *state.State) *Fates {
	f := newFates()
	for _, object := range managed(s, nil) {
		f.add(&f.Destroyed, object, report.FullDestroy)
	}
	return f
}

// Gone returns the destroyed objects whose instance ends with them. A deposed
// one has a successor.
func (f *Fates) Gone() []*state.Object {
	return slices.DeleteFunc(slices.Clone(f.Destroyed), func(o *state.Object) bool { return o.Deposed != "" })
}
