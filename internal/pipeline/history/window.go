package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// driftCheck is a run that finished, with a plan of every object.
type driftCheck struct {
	At time.Time `json:"at"`
	// Absorbed is set where it also compared every ignored value with the code.
	Absorbed bool `json:"absorbed,omitempty"`
}

// comparedIgnored reports whether drift that state has absorbed under ignore_changes would have shown.
func comparedIgnored(f *facts.Facts) bool {
	return f.Code != nil && len(f.Code.Unloaded) == 0 &&
		!slices.ContainsFunc(f.Drift().Rules, func(use drift.RuleUse) bool { return len(use.Gaps) > 0 })
}

// Date says when the evidence was gathered, which the run's own time does not: a saved
// plan or an assessment is older, and the last stack of a fleet is planned later.
func (o *Observation) Date(plans []*drift.Plan, started, finished time.Time) {
	o.from, o.until = started, finished.UTC().Truncate(time.Second)
	for _, plan := range plans {
		if planned := planjson.StartedAt(plan.JSON); !planned.IsZero() && planned.Before(o.from) {
			o.from = planned
		}
	}
}

// noteCheck makes this run the one that later drift is dated from, if it could have seen any.
func (e *entry) noteCheck(now time.Time) {
	if e.refreshed && e.stack.Drift != nil && len(e.stack.Errors) == 0 {
		e.DriftCheck = &driftCheck{At: cmp.Or(e.from, now), Absorbed: e.comparedIgnored}
	}
}

// window says when a sighting's change was made. gone holds the records that this run did not meet
// again, by path and check.
func (e *entry) window(s sighting, gone map[[2]string]*record, now time.Time) *report.Window {
	if old := s.earlier; old != nil && (s.isUnchanged() || s.exposesAsBefore) {
		return cmp.Or(old.Window, &report.Window{DriftedBy: old.Since}) // earlier releases kept no window
	}
	window := &report.Window{DriftedBy: cmp.Or(e.until, now)}
	switch twin := gone[[2]string{s.Path, s.Check}]; {
	case twin != nil && twin.Window != nil: // the last run may have seen this change before its object moved
		window.CleanAt = twin.Window.CleanAt
	case twin == nil && e.DriftCheck != nil && (e.DriftCheck.Absorbed || !s.drift.Absorbed):
		window.CleanAt = e.DriftCheck.At
	}
	return window
}
