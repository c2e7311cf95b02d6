// Package destroy orders what an apply destroys, and says what depends on what.
package destroy

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/health"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

// Destroy is also found in a refactor.
var Destroy = report.Define(report.Rule{
	ID: "destroy", Severity: report.Warning,
	Summary: "The next apply destroys or replaces an object.",
	Why:     "Its data goes with it, and whatever still uses it breaks.",
	Fix: "If it should stay, undo the edit. To keep it and stop managing it, give a deleted block a removed block with destroy = false, " +
		"or take a single instance out with `terraform state rm`.",
})

// Cycle is also found in a refactor.
var Cycle = report.Define(report.Rule{
	ID: "destroy-cycle", Severity: report.Error,
	Summary: "Recorded and configured dependencies form a cycle.",
	Why:     "Terraform merges the dependencies in state with those in the code, finds no order, and stops with \"Error: Cycle\".",
	Fix:     "Apply in two steps: first take the old dependency out and apply, then make the rest of the change.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.NextApply, Needs: evidence.Needs{State: true, Plans: evidence.Normal}, Run: orderNextApply})
	pass.Register(pass.Pass{Topic: pass.FullDestroy, Needs: evidence.Needs{State: true}, Run: orderFullDestroy})
}

// orderNextApply goes by the best evidence there is.
func orderNextApply(c *pass.Context) {
	basis := "plan"
	switch {
	case len(c.RefusedCycle()) > 0:
		ReportRefusedCycle(c)
		c.NotChecked("destroy order: Terraform finds none")
		return
	case c.Planned():
		c.PlanGaps(c.Normal)
		if len(c.Outcome().Gone()) > 0 && (c.WholeState() == nil || c.StateSource == "plan") {
			c.NotChecked("which unchanged objects depend on a destroyed one: a plan leaves that out, so add --state FILE")
		}
	case c.WholeState() == nil || c.Code == nil && c.Missing.Code != "":
		orderFullDestroy(c)
		return
	case c.Code == nil:
		c.Unanswered("destroy order", "the code could not be read")
		return
	default:
		basis = "code"
		c.NotChecked("whether a count shrank, a for_each key went or an object is replaced: only a normal plan can judge that")
		c.UnreadModules("deleted resources")
	}
	c.Out.Destroy = Section(c.Outcome(), basis)
	destroyFindings(c, "The next apply")
}

func orderFullDestroy(c *pass.Context) {
	if c.WholeState() == nil {
		c.Unanswered("destroy order", c.Missing.State)
		return
	}
	c.Out.Destroy = Section(c.DestroyAll(), "all")
	c.UnreadModules("dependencies that differ from those in state")
	destroyFindings(c, "A full destroy")
	if c.Code != nil && len(c.Code.Unloaded) == 0 {
		reportReversals(c)
	}
}

// reportReversals warns where state and the code disagree on which of two resources comes first.
// Only an object that has no change to make gives up what it has recorded.
func reportReversals(c *pass.Context) {
	recordedBy, seen := facts.RecordedBy(c.Code), map[addr.Resource]bool{}
	needs := func(user, used addr.Resource) bool {
		_, found := slices.BinarySearchFunc(recordedBy(user), used, (*addr.Resource).Compare)
		return found
	}
	for _, object := range c.WholeState().Objects {
		resource := object.Address.Resource()
		if seen[resource] || c.Block(resource) == nil {
			continue
		}
		seen[resource] = true
		at := slices.IndexFunc(object.Dependencies, func(on *addr.Resource) bool {
			return !needs(resource, *on) && needs(*on, resource)
		})
		if at >= 0 {
			finding := c.Report(Cycle, resource.String(), c.PositionOf(*object.Dependencies[at], nil),
				"State has it depend on %s, and the code has the reverse. The waves follow the code. "+
					"If its arguments were edited too, a destroy stops with \"Error: Cycle\".", object.Dependencies[at])
			finding.Severity, finding.Fix = report.Warning, "Apply the edit before the destroy, or destroy with the code as it was."
		}
	}
}

// ReportRefusedCycle passes on the cycle that stopped a plan.
func ReportRefusedCycle(c *pass.Context) {
	members := c.RefusedCycle()
	finding := c.Report(Cycle, members[0].String(), c.PositionOf(members[0].Resource(), nil),
		"Terraform finds no order for %s, and stops with \"Error: Cycle\".", report.List(report.Texts(members), 5))
	finding.Related = report.Texts(members[1:])
}

// destroyFindings leaves out the cycles and deposed objects that an audit's findings on the state cover.
func destroyFindings(c *pass.Context, cause string) {
	covered := map[string]bool{}
	for _, finding := range c.Out.Findings {
		for _, address := range finding.Related {
			covered[address] = covered[address] || finding.Rule == health.DependencyCycle.ID
		}
	}
	for _, doomed := range c.Out.Destroy.Objects {
		switch {
		case doomed.Cyclic && !covered[doomed.Address]:
			c.Report(Cycle, doomed.Address, config.Pos{}, "Its recorded dependencies lead back to it, so Terraform finds no order.")
		case !doomed.Cyclic && c.Out.Destroy.Basis != "all" && (doomed.Deposed == "" || c.Out.State == nil):
			resource, _ := addr.ParseResource(doomed.Address)
			c.Report(Destroy, doomed.Address, c.PositionOf(resource, nil), "%s destroys it in wave %d (%s).", cause, doomed.Wave, doomed.Reason.Words())
		}
	}
}

// Section puts an outcome in order. The basis is a value of [report.Destroy.Basis].
func Section(outcome *facts.Outcome, basis string) *report.Destroy {
	out := &report.Destroy{Basis: basis, Objects: make([]report.Doomed, 0, len(outcome.Destroyed)), Dependents: []report.Dependent{}}
	// Steps share their lists, and so can their text.
	afters := map[*addr.Resource][]string{nil: {}}
	steps := order.Destroy(slices.Concat(outcome.Destroyed, outcome.Replaced))
	for _, step := range steps {
		var first *addr.Resource
		if len(step.After) > 0 {
			first = &step.After[0]
		}
		if afters[first] == nil {
			afters[first] = report.Texts(step.After)
		}
		doomed := report.Doomed{
			Address: step.Object.Address.String(), Deposed: step.Object.Deposed, Reason: outcome.Reasons[step.Object],
			Wave: step.Wave, After: afters[first], Cyclic: step.Cyclic,
		}
		out.Waves = step.Wave
		if doomed.Reason == report.Replaced {
			out.Replaced = append(out.Replaced, doomed)
		} else {
			out.Objects = append(out.Objects, doomed)
		}
	}
	for _, object := range outcome.Released {
		out.Released = append(out.Released, report.Released{Address: object.Address.String(), Reason: outcome.Reasons[object]})
	}
	slices.SortStableFunc(out.Released, func(a, b report.Released) int { return cmp.Compare(a.Address, b.Address) })
	dependents := order.Dependents(outcome.Staying, outcome.Gone())
	for _, dependent := range dependents {
		out.Dependents = append(out.Dependents, report.Dependent{Address: dependent.Object.Address.String(), DependsOn: report.Texts(dependent.On)})
	}
	out.LongestChain, out.Graph = longestChain(steps), destroyGraph(outcome, steps, dependents)
	return out
}
