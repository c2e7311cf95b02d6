package history

import (
	"github.com/tfstrata/tfstrata/internal/analysis/diff"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/compare"
)

var stateVanished = report.Define(report.Rule{
	ID: "state-vanished", Severity: report.Error,
	Summary: "A stack that had a state in an earlier run has none.",
	Why:     "The next apply would create everything again, beside what exists.",
	Fix:     "Check the backend and the workspace, and restore the state from a backup. If it is meant to be gone, delete the stack's history file.",
})

// compareState adds the findings on how the state differs from the last run's.
func (e *entry) compareState() {
	switch then := e.State; {
	case then == nil:
	case e.noState:
		e.stack.Findings = append(e.stack.Findings, stateVanished.Finding("", report.Position{},
			"An earlier run saw serial %d with %s. Now there is no state.", then.Serial, report.Count(then.Managed, "managed instance")))
	case e.current != nil:
		e.stack.Findings = append(e.stack.Findings, diff.SinceLastRun(compare.Summary(*then), compare.Summary(*e.current))...)
	}
}

// forgetWorkspace empties the history of a workspace that is gone, and adds a finding if it held
// objects. That is told once, since it may just as well have been destroyed between two runs.
func (e *entry) forgetWorkspace() {
	if then := e.State; then != nil && then.Managed > 0 {
		finding := stateVanished.Finding("", report.Position{},
			"The last run saw serial %d with %s. Now the workspace does not exist.", then.Serial, report.Count(then.Managed, "managed instance"))
		finding.Fix = "Unless it was destroyed and deleted on purpose, restore its state from a backup. This is reported only once."
		e.stack.Findings = append(e.stack.Findings, finding)
	}
	e.departed = true
}
