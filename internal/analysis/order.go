package analysis

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

func (a analysis) order() {
	switch {
	case a.question.Remove != nil:
		a.remove()
	case a.question.Why != nil:
		a.why()
	default:
		a.nextApply()
	}
}

func (a analysis) nextApply() {
	fates, basis := a.fates()
	if fates == nil {
		return
	}
	a.out.Destroy = destroySection(fates, basis)
	if basis == "plan" && len(fates.Gone()) > 0 && (a.WholeState() == nil || a.StateSource == "plan") {
		a.gap("which unchanged objects depend on a destroyed one: a plan leaves that out, so add --state FILE")
	}
	a.destroyFindings("The next apply")
}

func (a analysis) destroyFindings(cause string) {
	for _, doomed := range a.out.Destroy.Objects {
		if doomed.Cyclic {
			a.find(rules.DestroyCycle.Finding(doomed.Address, report.Position{}, "Its recorded dependencies lead back to it, so Terraform finds no order."))
		} else if a.out.Destroy.Basis != "all" && (doomed.Deposed == "" || a.out.State == nil) { // the state's findings have deposed objects
			resource, _ := addr.ParseResource(doomed.Address)
			a.find(rules.Destroy.Finding(doomed.Address, a.positionOf(resource, nil),
				"%s destroys it in wave %d (%s).", cause, doomed.Wave, doomed.Reason.Words()))
		}
	}
}

// fates judges by the best evidence there is, and names it.
func (a analysis) fates() (fates *facts.Fates, basis string) {
	s := a.WholeState()
	switch {
	case !a.question.All && a.Normal != nil && !a.Normal.Errored:
		a.planGaps(a.Normal)
		return facts.FromPlan(a.Normal.JSON, s, a.Code), "plan"
	case s == nil:
		a.unanswered("destroy order", a.Missing.State)
		return nil, ""
	case a.question.All || a.Code == nil && a.Missing.Code != "":
		return facts.All(s), "all"
	case a.Code == nil:
		a.unanswered("destroy order", "the code could not be read")
		return nil, ""
	default:
		a.gap("whether a count shrank, a for_each key went or an object is replaced: only a normal plan can judge that")
		a.unreadModules("deleted resources")
		return facts.FromCode(s, a.Code), "code"
	}
}

func destroySection(fates *facts.Fates, basis string) *report.Destroy {
	out := &report.Destroy{Basis: basis, Objects: make([]report.Doomed, 0, len(fates.Destroyed)), Dependents: []report.Dependent{}}
	// Steps share their lists, and so can their text.
	afters := map[*addr.Resource][]string{nil: {}}
	steps := order.Destroy(slices.Concat(fates.Destroyed, fates.Replaced))
	for _, step := range steps {
		var first *addr.Resource
		if len(step.After) > 0 {
			first = &step.After[0]
		}
		if afters[first] == nil {
			afters[first] = report.Texts(step.After)
		}
		doomed := report.Doomed{
			Address: step.Object.Address.String(), Deposed: step.Object.Deposed, Reason: fates.Reasons[step.Object],
			Wave: step.Wave, After: afters[first], Cyclic: step.Cyclic,
		}
		out.Waves = step.Wave
		if doomed.Reason == report.Replaced {
			out.Replaced = append(out.Replaced, doomed)
		} else {
			out.Objects = append(out.Objects, doomed)
		}
	}
	for _, object := range fates.Released {
		out.Released = append(out.Released, report.Released{Address: object.Address.String(), Reason: fates.Reasons[object]})
	}
	slices.SortStableFunc(out.Released, func(a, b report.Released) int { return cmp.Compare(a.Address, b.Address) })
	dependents := order.Dependents(slices.Concat(fates.Staying, fates.Replaced), fates.Gone())
	for _, dependent := range dependents {
		out.Dependents = append(out.Dependents, report.Dependent{Address: dependent.Object.Address.String(), DependsOn: report.Texts(dependent.On)})
	}
	out.LongestChain, out.Graph = longestChain(steps), destroyGraph(fates, steps, dependents)
	return out
}
