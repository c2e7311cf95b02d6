// Package pending accounts for every change that the next apply will make.
package pending

import (
	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Unapplied is resolved only by a run with a normal plan.
var Unapplied = report.Define(report.Rule{
	ID: "pending-change", Severity: report.Info,
	Summary: "The code asks for a change that has not been applied.",
	Why: "The plan is not empty, so the next apply carries this change too. An apply with -refresh-only " +
		"makes a change from outside look the same, as it writes that change into state.",
	Fix: "Apply it. If nobody edited the code, find out who changed the object.",
})

var inputChanged = report.Define(report.Rule{
	ID: "input-changed", Severity: report.Warning,
	Summary: "A data source, a remote state or a Terragrunt dependency gives another result, and the next apply changes an object to match.",
	Why: "The code is unchanged, so nobody reviews this change, and it rides along with the next apply. " +
		"It is an error where it replaces or destroys the object.",
	Fix: "Apply it on purpose, or pin the value in the code, or put the argument under ignore_changes.",
})

var unexplained = report.Define(report.Rule{
	ID: "pending-unexplained", Severity: report.Warning,
	Summary: "The next apply changes an object, and the evidence cannot show why.",
	Why:     "It may come from outside, so it counts until that is known. In `check`, where changes are expected, it is info.",
	Fix:     "Read the plan for this object. With saved files, give the stack's folder and its state too.",
})

// IsRule reports whether a rule's findings come from the ledger.
func IsRule(id string) bool {
	return id == Unapplied.ID || id == inputChanged.ID || id == unexplained.ID
}

func init() {
	pass.Register(pass.Pass{Topic: pass.Drift, Rank: 10, Run: account})
	pass.Register(pass.Pass{Topic: pass.Refactor, Rank: 200, Run: account})
}

func account(c *pass.Context) {
	if len(c.Plans()) == 0 {
		return
	}
	result := c.Drift()
	if c.Question.Asks(pass.Drift) {
		c.Out.Plans = kindsOfPlan(c)
	}
	if len(result.Unfollowed) > 0 && c.Question.Asks(pass.Drift) {
		c.NotChecked("what the next apply does with the new values of %s: that takes a normal plan", report.List(report.Texts(result.Unfollowed), 3))
	}
	if result.Pending == nil {
		return
	}
	c.Out.Pending, c.Out.PendingOutputs = make([]report.Pending, 0, len(result.Pending)), planjson.ChangedOutputs(c.FullestPlan().JSON)
	covered := coveredByCheck(c)
	for _, p := range withDependencies(c, result.Pending) {
		p.Reasons = withoutNeedlessDoubt(c, p)
		entry := report.Pending{Address: p.Address.String(), Deposed: p.Deposed, Action: string(p.Action), PendingCause: causeOf(c, p, p.Reasons[0])}
		if p.Action == drift.Create && p.Reasons[0].Cause == drift.CauseDrift && c.IsStranded(p.Address) {
			entry.Cause, entry.Verdict = string(drift.CauseCode), "it is not found under its new provider configuration"
		}
		for _, r := range p.Reasons[1:] {
			entry.Also = append(entry.Also, causeOf(c, p, r))
		}
		c.Out.Pending = append(c.Out.Pending, entry)
		reportChange(c, p, covered[entry.Address])
	}
}

// kindsOfPlan lists them in the order in which they run.
func kindsOfPlan(c *pass.Context) (kinds []string) {
	if c.Refresh != nil {
		kinds = append(kinds, report.RefreshOnlyPlan)
	}
	if c.Normal != nil {
		kinds = append(kinds, report.NormalPlan)
	}
	if c.Assessment != nil {
		kinds = append(kinds, report.AssessmentPlan)
	}
	return kinds
}

// coveredByCheck returns the objects of which the rules of check have said more.
func coveredByCheck(c *pass.Context) map[string]bool {
	covered := map[string]bool{}
	for _, finding := range c.Out.Findings {
		for _, address := range append([]string{finding.Address}, finding.Related...) {
			covered[address] = covered[address] || c.Question.Asks(pass.Refactor) && finding.Severity.AtLeast(report.Warning)
		}
	}
	return covered
}

func causeOf(c *pass.Context, p drift.Pending, r drift.Reason) report.PendingCause {
	cause := report.PendingCause{Cause: string(r.Cause), Paths: report.Texts(r.Paths), Forces: r.Forces, Circumstance: string(r.Circumstance), Verdict: why(p, r) + whence(c, r)}
	cause.FromStack = stackBehind(c, r)
	if r.From != (addr.Instance{}) {
		cause.From = r.From.String()
	}
	if r.Cause == drift.CauseDependency {
		cause.Origin = string(r.Origin)
	}
	return cause
}

// reportChange gives an object a finding for each kind of origin. What starts with drift is
// the finding on that drift, which lists its effects.
func reportChange(c *pass.Context, p drift.Pending, covered bool) {
	find := func(rule *report.Rule, r drift.Reason) *report.Finding {
		return c.Report(rule, p.Address.String(), position(c, p.Address.Resource(), r.Paths), "The next apply %s: %s.", what(p, r), why(p, r)+whence(c, r))
	}
	isAudit, isCheck, first := c.Question.Asks(pass.Audit), c.Question.Asks(pass.Refactor), p.Reasons[0]
	if isAudit && p.Action == drift.Replace && first.Circumstance != drift.Tainted {
		find(destroy.Destroy, first).Fix = "If that is not meant, undo the change that forces it."
	}
	reported := map[drift.Cause]bool{drift.CauseDrift: true}
	for _, r := range p.Reasons {
		switch {
		case reported[r.Origin]:
		case r.Origin == drift.CauseInput && p.Destructive(r):
			find(inputChanged, r).Severity = report.Error
		case r.Origin == drift.CauseInput:
			find(inputChanged, r)
		case covered, r.Origin == drift.CauseCode && (isAudit || isCheck) && p.Destructive(r):
		case r.Origin == drift.CauseCode:
			find(Unapplied, r)
		case isCheck:
			find(unexplained, r).Severity = report.Info
		default:
			find(unexplained, r)
		}
		reported[r.Origin] = true
	}
}

// position returns where the first of some paths is set, or else where the resource is, was or is removed.
func position(c *pass.Context, resource addr.Resource, paths []addr.Path) config.Pos {
	if block := c.Block(resource); block != nil && len(paths) > 0 {
		return c.PositionOf(resource, paths[0])
	} else if block != nil {
		return block.Pos
	}
	if c.Code != nil {
		if removed, found := c.Code.Removed(resource); found {
			return removed.Pos
		}
	}
	if c.Base != nil && c.Base.Resource(resource) != nil {
		return c.Base.Resource(resource).Pos
	}
	return config.Pos{}
}
