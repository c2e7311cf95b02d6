package analysis

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

func (a analysis) drift() {
	plans := a.Plans()
	a.out.Unrefreshed = !slices.ContainsFunc(plans, func(p *drift.Plan) bool { return p.JSON.Complete == nil || *p.JSON.Complete })
	if len(plans) == 0 {
		a.unanswered("drift", a.Missing.Plan)
		return
	}
	if !slices.ContainsFunc(plans, func(p *drift.Plan) bool { return p.JSON.FormatVersion != "0.1" }) {
		a.unanswered("drift", "a plan of format 0.1 does not record drift: plan again with Terraform 1.0 or later")
		return
	}
	result := a.Drift()
	a.out.Drift = make([]report.Drift, 0, len(result.Changes))
	for _, change := range result.Changes {
		a.addChange(change)
	}
	for _, t := range result.Traces {
		a.out.Traces = append(a.out.Traces, report.Trace{
			Place:  report.Place{Address: t.Address.String(), Path: t.Path.String()},
			Object: t.Object, Seen: t.Seen, Was: t.Was, Added: t.Added, Removed: t.Removed, Secret: t.Secret,
		})
	}
	a.out.Noise = &report.Noise{Count: len(result.Noise)}
	if a.question.ListNoise {
		for _, noise := range result.Noise {
			a.out.Noise.Items = append(a.out.Noise.Items, report.Place{Address: noise.Address.String(), Path: noise.Path.String()})
		}
	}
	a.ignores(result.Rules)
	a.driftGaps(result)
}

func (a analysis) driftGaps(result drift.Result) {
	for _, plan := range a.Plans() {
		a.planGaps(plan)
	}
	if a.Code == nil {
		a.gap("ignore_changes, and drift that state has absorbed under it: %s", cmp.Or(a.Missing.Code, "the code could not be read"))
	}
	a.unreadModules("ignore_changes")
	if a.Assessment != nil {
		a.gap("%s", a.Missing.Recent)
	}
	if a.Normal == nil && (a.Assessment == nil || a.Assessment.RefreshOnly()) && slices.ContainsFunc(result.Changes, drift.Change.Outside) {
		a.gap("what the next apply does about the drift: that takes a normal plan")
	}
	var rewritten []string
	for _, change := range result.Changes {
		if len(change.Unread) > 0 {
			rewritten = append(rewritten, change.Address.String())
		}
	}
	if len(rewritten) > 0 {
		a.gap("whether the secret in %s still matches the code: a new version was written, which the provider may not read back", report.List(rewritten, 3))
	}
	if result.NeedsSchemas {
		a.gap("which attributes are computed, sensitive, sets or maps: that takes the provider schemas (--schema)")
	}
}

// planGaps records the ways in which a plan covers less than the whole stack.
func (a analysis) planGaps(plan *drift.Plan) {
	if plan.Errored {
		a.gap("the objects that a failed plan did not reach")
	} else if plan.JSON.Complete != nil && !*plan.JSON.Complete {
		a.gap("the objects that the plan leaves out: it was made with -target, or defers changes")
	}
}

func (a analysis) addChange(change drift.Change) {
	rule := ruleOf(change)
	entry := report.Drift{
		Address: change.Address.String(), Deposed: change.Deposed, Path: change.Path.String(), Twins: report.Texts(change.Twins),
		Class: string(change.Class), NextApply: string(change.Next), Verdict: verdict(change), Rule: rule.ID, Severity: rule.Severity,
		Recorded: &report.Value{JSON: change.Recorded}, Actual: &report.Value{JSON: change.Actual},
		Sensitive: change.Sensitive, Absorbed: change.Absorbed, Remembered: change.Remembered, Siblings: report.Texts(change.Siblings),
	}
	at := a.positionOf(change.Address.Resource(), change.Path)
	if change.MaskedBy != nil {
		entry.MaskedBy = new(a.maskOf(*change.MaskedBy))
		at = entry.MaskedBy.Position
	}
	if change.Coded != nil {
		entry.Code = &report.Value{JSON: change.Coded.JSON}
	}
	for _, detail := range change.Details {
		entry.Details = append(entry.Details, report.Detail{Where: detail.Where, Removed: present(detail.Before), Added: present(detail.After)})
	}
	for _, effect := range change.Effects {
		entry.Effects = append(entry.Effects, report.Effect{Address: effect.Address.String(), Argument: effect.Argument, NextApply: string(effect.Next)})
	}
	a.out.Drift = append(a.out.Drift, entry)

	finding := rule.Finding(entry.Address, at, "%s: %s.", whatHappened(change), entry.Verdict)
	digest := sha256.Sum256([]byte(value.Canonical(change.Actual, nil)))
	finding.Path, finding.Value = entry.Path, hex.EncodeToString(digest[:])
	if change.Formerly != (addr.Instance{}) {
		finding.Formerly = change.Formerly.String()
	}
	a.find(finding)
}

func present(v any) *report.Value {
	if v == nil {
		return nil
	}
	return &report.Value{JSON: v}
}

func (a analysis) maskOf(rule drift.Rule) report.Mask {
	at := config.Pos{File: rule.File, Line: rule.Line}
	return report.Mask{Rule: rule.Text, Source: ignorePart(a.Code.Line(at), rule.Text), Position: report.Position(at)}
}

// ignoreList matches ignore_changes and as many entries as follow it.
var ignoreList = regexp.MustCompile(`\bignore_changes\s*=\s*(?:all\b|\[(?:[\s,]*[\pL\w.-]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\][\pL\w.-]*)*)*[\s,]*\]?)`)

// ignorePart leaves out the rest of a line, where a comment or another argument
// can hold a secret. Of a line that only continues a list, that is all but the entry.
func ignorePart(line, entry string) string {
	if part := ignoreList.FindString(line); strings.Contains(part, entry) {
		return strings.TrimSpace(part)
	}
	return entry
}

var classRules = map[drift.Class]*report.Rule{
	drift.Unmasked: rules.DriftUnmasked, drift.Masked: rules.DriftMasked, drift.Unconfigured: rules.DriftUnconfigured,
	drift.Computed: rules.DriftComputed, drift.Sibling: rules.DriftSibling, drift.Adopted: rules.DriftAdopted,
	drift.Deleted: rules.DriftDeleted, drift.Orphan: rules.DriftOrphan, drift.UnknownClass: rules.DriftUnknown,
}

func ruleOf(change drift.Change) *report.Rule {
	switch {
	case change.Destructive():
		return rules.DriftDestructive
	case change.Class == drift.Masked && (change.Discarded || len(change.Effects) > 0):
		return rules.MaskWillNotHold
	default:
		return classRules[change.Class]
	}
}

func (a analysis) ignores(uses []drift.RuleUse) {
	if a.Code == nil {
		return
	}
	a.out.Ignores = make([]report.Ignore, 0, len(uses))
	gaps := 0
	for _, use := range uses {
		entry := report.Ignore{
			Address: use.Resource.String(), Mask: a.maskOf(use.Rule), Status: string(use.Status),
			Masks: report.Texts(use.Masks), Reason: use.Reason, Instead: report.Texts(use.Instead),
		}
		for _, gap := range use.Gaps {
			entry.NotEvaluated = append(entry.NotEvaluated, report.Gap{Place: report.Place{Address: gap.Address.String(), Path: gap.Path.String()}, Why: gap.Why})
		}
		gaps += len(use.Gaps)
		a.out.Ignores = append(a.out.Ignores, entry)
		if use.Status == drift.Ineffective {
			finding := rules.IneffectiveIgnore.Finding(entry.Address, entry.Position, "ignore_changes = [%s] cannot work: %s.", entry.Rule, use.Reason)
			finding.Path, finding.Fix = entry.Rule, "Write it as:\nignore_changes = ["+strings.Join(entry.Instead, ", ")+"]"
			if !use.Misses && !a.question.audit() {
				finding.Severity = report.Info
			}
			a.find(finding)
		}
	}
	if gaps > 0 && a.Unmasked == nil {
		a.gap("whether reality matches the code at %s: the HCL alone does not give the value, and only a plan by --deep can", report.Count(gaps, "ignored path"))
	} else if gaps > 0 {
		a.gap("whether reality matches the code at %s: not even a plan gives the value", report.Count(gaps, "ignored path"))
	}
}
