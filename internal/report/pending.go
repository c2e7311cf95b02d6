package report

import "slices"

// Pending is what the next apply does to one object, and why.
type Pending struct {
	Address string `json:"address"`
	Deposed string `json:"deposed,omitempty"`
	// Action is create, update, replace, destroy, forget or import.
	Action string `json:"action"`
	// PendingCause decides the action. Also holds the causes of the object's other changes.
	PendingCause
	Also []PendingCause `json:"also,omitempty"`
}

// PendingCause accounts for a planned change, or for a part of one.
type PendingCause struct {
	// Cause is code, drift, input, dependency or unknown.
	Cause string `json:"cause"`
	// Paths are the values that it changes. There are none where it concerns the whole object.
	Paths []string `json:"paths"`
	// From is the other object or the data source that the change comes from.
	From string `json:"from,omitempty"`
	// FromStack is the stack whose outputs changed, where the change starts with one.
	FromStack string `json:"from_stack,omitempty"`
	// Origin is set for a dependency. It is the cause at the start of the chain.
	Origin string `json:"origin,omitempty"`
	// Forces is set where this cause alone would create, replace or destroy the object.
	Forces bool `json:"forces,omitempty"`
	// Circumstance is edited-or-absorbed, tainted, deposed, requested, triggered, respelled or not-recorded.
	Circumstance string `json:"circumstance,omitempty"`
	// Verdict says all of that in plain words.
	Verdict string `json:"verdict"`
}

// Causes returns all causes of a change, the deciding one first.
func (p Pending) Causes() []PendingCause { return append([]PendingCause{p.PendingCause}, p.Also...) }

// ByCode reports whether unapplied code is behind any of the change.
func (p Pending) ByCode() bool {
	return slices.ContainsFunc(p.Causes(), func(c PendingCause) bool { return c.Cause == "code" || c.Origin == "code" })
}

// The kinds of plan.
const (
	RefreshOnlyPlan = "refresh-only"
	NormalPlan      = "normal"
	AssessmentPlan  = "assessment"
)

// onlyRefreshed reports whether drift was looked for, and nothing says what the next apply does.
func (s *Stack) onlyRefreshed() bool {
	return len(s.Plans) > 0 && s.Drift != nil && s.Pending == nil && s.Destroy == nil
}
