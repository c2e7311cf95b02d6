package facts

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
)

// Outcome sorts the managed objects of a state by what the next apply does with
// them. Each has the address that it will have after any moved blocks, and the
// dependencies that were recorded, which Terraform does not move.
type Outcome struct {
	// Destroyed objects go for good, and Replaced ones are made anew.
	Destroyed, Replaced []*state.Object
	// Released objects leave state without being destroyed.
	Released []*state.Object
	Staying  []*state.Object
	// Reasons has an entry for each object that does not stay.
	Reasons map[*state.Object]report.Reason
}

func newOutcome() *Outcome { return &Outcome{Reasons: map[*state.Object]report.Reason{}} }

func (o *Outcome) list(action planjson.Action) *[]*state.Object {
	switch action {
	case planjson.Destroy:
		return &o.Destroyed
	case planjson.Replace:
		return &o.Replaced
	case planjson.Forget, planjson.ForgetAndCreate:
		return &o.Released
	default:
		return &o.Staying
	}
}

// add lists an object, and returns the reason that it is listed with.
func (o *Outcome) add(action planjson.Action, object *state.Object, reason report.Reason) report.Reason {
	list := o.list(action)
	*list = append(*list, object)
	switch action {
	case planjson.Destroy:
		reason = cmp.Or(reason, report.Unstated)
	case planjson.Replace, planjson.ForgetAndCreate:
		reason = report.Replaced
	case planjson.Forget:
		reason = cmp.Or(reason, report.RemovedBlock)
	default:
		return ""
	}
	o.Reasons[object] = reason
	return reason
}

// DestroyAll is the outcome of a full destroy.
func DestroyAll(s *state.State) *Outcome {
	o := newOutcome()
	for _, object := range managed(s, nil) {
		o.add(planjson.Destroy, object, report.FullDestroy)
	}
	return o
}

// Gone returns the destroyed objects whose instance ends with them. A deposed
// one has a successor.
func (o *Outcome) Gone() []*state.Object {
	return slices.DeleteFunc(slices.Clone(o.Destroyed), func(o *state.Object) bool { return o.Deposed != "" })
}
