package refactor

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
)

func init() {
	pass.Register(pass.Pass{
		Topic: pass.Refactor, Run: summarize,
		Needs: evidence.Needs{State: true, Attributes: true, Drift: true, Plans: evidence.Normal},
	})
}

// summarize fills in the destroy order, and says what the rules cannot check.
func summarize(c *pass.Context) {
	basis := "plan"
	switch {
	case c.Planned():
		c.PlanGaps(c.Normal)
	case c.Code == nil:
		c.Unanswered("the refactor", cmp.Or(c.Missing.Code, "the code could not be read"))
		return
	case c.WholeState() == nil:
		why := c.Missing.State
		if why != "" && !c.Live {
			why += ". With no state at all, --code-only compares the code with that at --base"
		}
		c.Unanswered("the refactor", why)
		return
	default:
		basis = "code"
		predictionGaps(c)
	}
	outcome := c.Changes().Outcome
	c.Out.Moves = []report.Move{}
	if len(c.RefusedCycle()) == 0 {
		c.Out.Destroy = destroy.Section(outcome, basis)
	}
	c.UnreadModules("the refactor")
	if c.Code == nil {
		c.NotChecked("prevent_destroy, depends_on and what sets off a replacement: %s", cmp.Or(c.Missing.Code, "the code could not be read"))
	} else if c.Base == nil && slices.ContainsFunc(outcome.Gone(), func(o *state.Object) bool { return c.Block(o.Address.Resource()) == nil }) {
		c.NotChecked("whether a deleted block had prevent_destroy or a destroy-time provisioner: only the earlier code shows that, so add --base REF")
	}
	unreadBaseModules(c, outcome)
}

// unreadBaseModules owns up to guards that may have gone with a downloaded module.
func unreadBaseModules(c *pass.Context, outcome *facts.Outcome) {
	if c.Base == nil {
		return
	}
	lost := slices.Concat(outcome.Gone(), outcome.Replaced)
	for _, call := range c.Base.Unloaded {
		if slices.ContainsFunc(lost, func(o *state.Object) bool { return call.Address.Contains(o.Address.Module.Module()) }) {
			c.NotChecked("whether %s had prevent_destroy at %s: that version of its code is not on disk", call.Address, c.BaseName)
		}
	}
}

func predictionGaps(c *pass.Context) {
	if c.Question.Asks(pass.Strict) {
		c.Unanswered("whether nothing changes", "--strict needs a normal plan: leave out --offline, or add --plan FILE")
	}
	c.NotChecked("replacements and drift: only a plan that succeeds shows them")
	evaluationGaps(c)
}

func evaluationGaps(c *pass.Context) {
	if len(c.Changes().Unexpanded) > 0 {
		c.NotChecked("the instances of %s: count or for_each cannot be evaluated from the HCL", report.List(report.Texts(c.Changes().Unexpanded), 5))
	}
	if len(c.Renames().Uncompared) > 0 {
		c.NotChecked("whether a destroyed object is renamed to %s: some arguments cannot be evaluated from the HCL", report.List(report.Texts(c.Renames().Uncompared), 5))
	}
	if len(c.Changes().Unnamed) > 0 {
		c.NotChecked("whether the instances of %s shift: their names cannot be evaluated from the HCL", report.List(report.Texts(c.Changes().Unnamed), 5))
	}
}
