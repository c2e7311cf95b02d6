// Package fit checks that a saved plan was made from the code and the state beside it.
// Its messages name addresses and attributes, and never a value.
package fit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Check returns an error with the first difference between a plan and the rest of the evidence.
// A doubt is a difference that a provider may have made itself, by respelling a value.
func Check(e *evidence.Stack) (doubt string, err error) {
	const fix = "It is stale or of another stack: plan again, or give the folder and the state that it was made from"
	plans := slices.DeleteFunc([]*drift.Plan{e.Normal, e.Refresh}, func(p *drift.Plan) bool { return p == nil || p.Errored })
	var reference records
	referenceName := "the normal plan"
	if e.WholeState() != nil && e.StateSource != "plan" {
		reference, referenceName = recordedIn(e), "the state"
	}
	for _, plan := range plans {
		var difference, ownDoubt string
		start := startOf(plan)
		if reference == nil {
			reference = start
		} else {
			difference = compare(reference, referenceName, start, importsOf(e, plan))
		}
		if difference == "" && e.Code != nil {
			difference, ownDoubt = againstCode(e, plan, start)
		}
		doubt = cmp.Or(doubt, ownDoubt)
		if difference != "" {
			return "", fmt.Errorf("the %s does not fit: %s. %s", kindOf(plan), difference, fix)
		}
	}
	return doubt, nil
}

func kindOf(plan *drift.Plan) string {
	if plan.RefreshOnly() {
		return "refresh-only plan"
	}
	return "plan"
}

// importsOf returns a test for the objects that an import block can have put into a refresh-only
// plan, which does not mark them.
func importsOf(e *evidence.Stack, plan *drift.Plan) func(address string) bool {
	if e.Code == nil || !plan.RefreshOnly() {
		return func(string) bool { return false }
	}
	imports := e.Code.Evaluator(e.Variables()).Imports()
	return func(address string) bool {
		instance, _ := addr.ParseInstance(address) // what does not parse is not imported
		_, listed := imports.IDs[instance]
		return listed || imports.Unexpanded[instance.Resource()]
	}
}
