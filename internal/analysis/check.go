package analysis

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/refactor"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
)

func (a analysis) check() {
	planned := a.Normal != nil && !a.Normal.Errored
	switch {
	case !planned && a.Code == nil:
		a.unanswered("the refactor", cmp.Or(a.Missing.Code, "the code could not be read"))
		return
	case !planned && a.WholeState() == nil:
		a.unanswered("the refactor", a.Missing.State)
		return
	}
	result := refactor.Run(a.Stack, refactor.Options{Strict: a.question.Strict, NoValues: a.question.NoValues})
	a.out.Findings = append(a.out.Findings, result.Findings...)
	a.out.Moves = append([]report.Move{}, result.Moves...)
	basis := "plan"
	if planned {
		a.planGaps(a.Normal)
	} else {
		basis = "code"
		a.predictionGaps(result)
	}
	a.out.Destroy = destroySection(result.Fates, basis)
	a.unreadModules("the refactor")
	if a.Code == nil {
		a.gap("prevent_destroy, depends_on and what sets off a replacement: %s", cmp.Or(a.Missing.Code, "the code could not be read"))
	} else if a.Base == nil && slices.ContainsFunc(result.Fates.Gone(), func(o *state.Object) bool { return a.Code.Resource(o.Address.Resource()) == nil }) {
		a.gap("whether a deleted block had prevent_destroy: only the earlier code shows that, so add --base REF")
	}
	a.unreadBaseModules(result.Fates)
}

// unreadBaseModules owns up to guards that may have gone with a downloaded module.
func (a analysis) unreadBaseModules(fates *facts.Fates) {
	if a.Base == nil {
		return
	}
	lost := slices.Concat(fates.Gone(), fates.Replaced)
	for _, call := range a.Base.Unloaded {
		if slices.ContainsFunc(lost, func(o *state.Object) bool { return call.Address.Contains(o.Address.Module.Module()) }) {
			a.gap("whether %s had prevent_destroy at %s: that version of its code is not on disk", call.Address, a.BaseName)
		}
	}
}

func (a analysis) predictionGaps(result refactor.Result) {
	if a.question.Strict {
		a.unanswered("whether nothing changes", "--strict needs a normal plan: leave out --offline, or add --plan FILE")
	}
	a.gap("replacements and drift: only a plan that succeeds shows them")
	if len(result.Unexpanded) > 0 {
		a.gap("the instances of %s: count or for_each cannot be evaluated from the HCL", report.List(report.Texts(result.Unexpanded), 5))
	}
	if len(result.Uncompared) > 0 {
		a.gap("whether a destroyed object is renamed to %s: some arguments cannot be evaluated from the HCL", report.List(report.Texts(result.Uncompared), 5))
	}
	if len(result.Unnamed) > 0 {
		a.gap("whether the instances of %s shift: their names cannot be evaluated from the HCL", report.List(report.Texts(result.Unnamed), 5))
	}
}
