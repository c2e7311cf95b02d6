package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Pending is what the normal plan does to one object, and why.
type Pending struct {
	Address addr.Instance
	Deposed string
	Action  Action
	// Reasons is never empty. The first decides: it forces the action if any does,
	// and among those it is the one that most needs attention.
	Reasons []Reason
}

// Action is what the next apply does to an object.
type Action string

// The actions. An object that is imported and changed at once has the action of the change.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Destroy Action = "destroy"
	Forget  Action = "forget"
	Import  Action = "import"
)

// Cause says where a planned change comes from.
type Cause string

// The causes.
const (
	CauseCode       Cause = "code"       // the code, or a variable, asks for what state does not have
	CauseDrift      Cause = "drift"      // a managed object changed outside Terraform
	CauseInput      Cause = "input"      // the result of a data source changed
	CauseDependency Cause = "dependency" // another planned change
	CauseUnknown    Cause = "unknown"    // the evidence cannot tell
)

// Reason accounts for a planned change, or for a part of one.
type Reason struct {
	Cause Cause
	// Paths are the values that it changes. There are none where it concerns the whole object.
	Paths []addr.Path
	// From is the other object or the data source that the change comes from, if any.
	// For [CauseUnknown] it is the one that it may come from.
	From addr.Instance
	// Origin and Start are the cause and the object at the start of the chain.
	// Origin differs from Cause only for [CauseDependency].
	Origin Cause
	Start  addr.Instance
	// Forces is set where the reason alone would create, replace or destroy the object.
	Forces bool
	// Circumstance says more of some reasons, and is otherwise "".
	Circumstance Circumstance
}

// Circumstance narrows a [Cause] down.
type Circumstance string

// The circumstances.
const (
	// MaybeAbsorbed means that state and reality agree, and the code differs. Either the code was
	// edited, or an apply with -refresh-only wrote a change from outside into state.
	MaybeAbsorbed Circumstance = "edited-or-absorbed"
	Tainted       Circumstance = "tainted"
	DeposedObject Circumstance = "deposed"
	Requested     Circumstance = "requested" // by -replace
	Triggered     Circumstance = "triggered" // by replace_triggered_by
	Respelled     Circumstance = "respelled" // the provider writes a value that the code leaves out in another way
	// NotRecorded means that the earlier result of the data source in From was not given.
	NotRecorded Circumstance = "not-recorded"
)

// Destructive reports whether a reason makes the next apply replace or destroy the object.
func (p Pending) Destructive(r Reason) bool {
	return r.Forces && (p.Action == Replace || p.Action == Destroy)
}

// urgency orders reasons: what forces the action first, and then what nobody asked for.
func (r Reason) urgency() int {
	rank := 2 * slices.Index([]Cause{CauseCode, CauseUnknown, CauseInput, CauseDrift}, r.Origin)
	if r.Cause != CauseDependency {
		rank++
	}
	if r.Forces {
		rank += 10
	}
	return rank
}
