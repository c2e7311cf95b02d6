// Package drift reports what changed outside Terraform, and what ignore_changes hides.
package drift

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

func init() {
	pass.Register(pass.Pass{Topic: pass.Drift, Needs: evidence.Needs{State: true, Drift: true, Plans: evidence.Auto}, Run: reportDrift})
}

func reportDrift(c *pass.Context) {
	plans := c.Plans()
	if len(plans) == 0 {
		c.Unanswered("drift", c.Missing.Plan)
		return
	}
	if !slices.ContainsFunc(plans, func(p *drift.Plan) bool { return p.JSON.FormatVersion != "0.1" }) {
		c.Unanswered("drift", "a plan of format 0.1 does not record drift: plan again with Terraform 1.0 or later")
		return
	}
	result := c.Drift()
	c.Out.Drift = make([]report.Drift, 0, len(result.Changes))
	for _, change := range result.Changes {
		addChange(c, change)
	}
	reportExposures(c, result.Changes)
	c.Out.Noise = &report.Noise{Count: len(result.Noise)}
	if c.Question.ListNoise {
		for _, noise := range result.Noise {
			c.Out.Noise.Items = append(c.Out.Noise.Items, report.Place{Address: noise.Address.String(), Path: noise.Path.String()})
		}
	}
	reportIgnores(c, result.Rules)
	driftGaps(c, result)
}

func driftGaps(c *pass.Context, result drift.Result) {
	for _, plan := range c.Plans() {
		c.PlanGaps(plan)
	}
	if c.Code == nil {
		c.NotChecked("ignore_changes, and drift that state has absorbed under it: %s", cmp.Or(c.Missing.Code, "the code could not be read"))
	}
	c.UnreadModules("ignore_changes")
	if c.Assessment != nil {
		c.NotChecked("%s", c.Missing.Recent)
	}
	if c.Normal == nil && (c.Assessment == nil || c.Assessment.RefreshOnly()) && slices.ContainsFunc(result.Changes, drift.Change.Outside) {
		c.NotChecked("what the next apply does about the drift: that takes a normal plan")
	}
	var rewritten []string
	for _, change := range result.Changes {
		if len(change.Unread) > 0 {
			rewritten = append(rewritten, change.Address.String())
		}
	}
	if len(rewritten) > 0 {
		c.NotChecked("whether the secret in %s still matches the code: a new version was written, which the provider may not read back", report.List(rewritten, 3))
	}
	if result.NeedsSchemas {
		c.NotChecked("which attributes are computed, sensitive, sets or maps: that takes the provider schemas (--schema)")
	}
}

// positionOf returns the rule that masks a change, or else where the code sets its attribute.
func positionOf(c *pass.Context, change drift.Change) config.Pos {
	if change.MaskedBy != nil {
		return config.Pos{File: change.MaskedBy.File, Line: change.MaskedBy.Line}
	}
	return c.PositionOf(change.Address.Resource(), change.Path)
}

func addChange(c *pass.Context, change drift.Change) {
	rule := ruleOf(change)
	entry := report.Drift{
		Address: change.Address.String(), Deposed: change.Deposed, Path: change.Path.String(), Twins: report.Texts(change.Twins),
		Class: string(change.Class), NextApply: string(change.Next), Verdict: verdict(change), Rule: rule.ID, Severity: rule.Severity,
		Recorded: &report.Value{JSON: change.Recorded}, Actual: &report.Value{JSON: change.Actual},
		Sensitive: change.Sensitive, Absorbed: change.Absorbed, Remembered: change.Remembered, Siblings: report.Texts(change.Siblings),
	}
	entry.ID = change.Object.ID
	if change.Object.SensitiveID {
		entry.ID = report.Redacted
	}
	if change.MaskedBy != nil {
		entry.MaskedBy = new(maskOf(c, *change.MaskedBy))
	}
	if change.Coded != nil {
		entry.Code = &report.Value{JSON: change.Coded.JSON}
	}
	for _, detail := range change.Details {
		entry.Details = append(entry.Details, report.Detail{Where: detail.Where, Removed: report.UnlessNull(detail.Before), Added: report.UnlessNull(detail.After)})
	}
	for _, effect := range change.Effects {
		entry.Effects = append(entry.Effects, report.Effect{Address: effect.Address.String(), Argument: effect.Argument, NextApply: string(effect.Next)})
	}
	c.Out.Drift = append(c.Out.Drift, entry)

	finding := c.Report(rule, entry.Address, positionOf(c, change), "%s: %s.", whatHappened(change), entry.Verdict)
	finding.Path = entry.Path
	if change.Next == drift.Replaces && rule.Severity == report.Warning && change.Class != drift.Masked {
		finding.Fix = "Do not apply to undo this: the apply replaces the whole object, for another reason. Settle that first. To keep this change, run `tfstrata fix --adopt`."
	}
	if change.Next == drift.Creates && c.IsStranded(change.Address) {
		finding.Message = "It is not found under the provider configuration that the code now gives it, and may still exist under the old one."
		finding.Fix = "Run `tfstrata check`, which names both."
		c.Out.Drift[len(c.Out.Drift)-1].Verdict = "looked for under another provider configuration, and the next apply creates it there"
	}
}
