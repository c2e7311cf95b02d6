package refactor

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

var maskRemoved = report.Define(report.Rule{
	ID: "mask-removed", Severity: report.Warning,
	Summary: "The change drops an ignore_changes entry that is masking something now.",
	Why:     "The next apply sets the attribute back to the code's value, which may be long out of date.",
	Fix:     "Put the actual value in the code, or restore the entry.",
})

var driftReverted = report.Define(report.Rule{
	ID: "drift-reverted", Severity: report.Warning,
	Summary: "This apply would undo a change made outside Terraform, such as a console hotfix.",
	Why:     "The plan shows it as an ordinary update, so it is easy to miss while reviewing a refactor.",
	Fix:     "To keep the change, put it in the code or under ignore_changes.",
})

func init() { register(130, func(c checker) { c.revertedDrift(c.removedMasks()) }) }

// removedMasks reports the rules of the base revision that are gone and were
// hiding something, and returns the paths that they hid.
func (c checker) removedMasks() map[addr.Instance]*value.PathIndex {
	exposed := map[addr.Instance]*value.PathIndex{}
	atBase := c.baseEvaluators()
	for _, ch := range c.Changes().All {
		base, instance := c.BaseBlock(ch)
		block := c.Block(ch.Address.Resource())
		if base == nil || block == nil || len(base.Ignores) == 0 || ch.Action != planjson.Update && ch.Action != planjson.Replace {
			continue
		}
		kept := indexIgnores(block)
		// A value that the base's code agrees with was not being masked: it is edited now.
		deltas := slices.DeleteFunc(value.Differ{Sensitive: []any{ch.Sensitive}}.Diff(nil, ch.Before, ch.After, nil), func(d value.Delta) bool {
			agrees := func(e *config.Evaluator) bool {
				was := e.ValueLike(instance, d.Path, d.Before)
				return was.Status != config.Unknown && value.Equal(value.Overlay(was.JSON, d.Before, nil), d.Before, nil)
			}
			return len(d.Path) == 0 || d.Meaning != value.Changed || value.FlaggedWithin(ch.Unknown, d.Path) || len(kept.Around(d.Path)) > 0 ||
				slices.ContainsFunc(atBase, agrees)
		})
		// Each path goes to the first rule that covered it.
		dropped, masked := indexIgnores(base), make([][]addr.Path, len(base.Ignores))
		exposed[ch.Address] = &value.PathIndex{}
		for _, delta := range deltas {
			if rules := dropped.Around(delta.Path); len(rules) > 0 {
				first := slices.Min(rules)
				masked[first] = append(masked[first], delta.Path)
				exposed[ch.Address].Add(delta.Path, first)
			}
		}
		for i, rule := range base.Ignores {
			paths := masked[i]
			if len(paths) == 0 {
				continue
			}
			finding := c.Report(maskRemoved, ch.String(), c.position(ch, "lifecycle"),
				"At %s, ignore_changes had %s (%s), which is masking %s. Without it the apply %s the object to match the code.",
				c.BaseName, rule.Text, rule.Pos, report.List(report.Texts(paths), 3), verbs[ch.Action])
			finding.Path = paths[0].String()
			finding.Fix = editing(block.Pos, "Put the actual value in the code, or keep ignoring it:\n"+ignoreLine(block, paths...))
		}
	}
	return exposed
}

// indexIgnores finds the entries of a block's ignore_changes by path. That of all is empty.
func indexIgnores(block *config.Resource) *value.PathIndex {
	return value.IndexPaths(block.Ignores, func(rule config.Ignore) addr.Path { return rule.Path })
}

// baseEvaluators reads the base's variables both as the plan has them and as the base
// does: a default or a tfvars file may have been edited too, or may not be in git.
func (c checker) baseEvaluators() []*config.Evaluator {
	if c.Base == nil {
		return nil
	}
	inputs := c.Inputs
	inputs.Workspace = c.Workspace
	return []*config.Evaluator{c.BaseEvaluator(), c.Base.Evaluator(inputs)}
}

// ignoreLine writes a block's ignore_changes with further paths.
func ignoreLine(block *config.Resource, paths ...addr.Path) string {
	var entries []string
	if block != nil {
		for _, rule := range block.Ignores {
			entries = append(entries, rule.Text)
		}
	}
	return "ignore_changes = [" + strings.Join(append(entries, report.Texts(paths)...), ", ") + "]"
}

func (c checker) revertedDrift(reported map[addr.Instance]*value.PathIndex) {
	if c.Normal == nil {
		return
	}
	for _, d := range c.Drift().Changes {
		ch := c.Changes().At(d.Address)
		if ch == nil || c.IsStranded(d.Address) || len(reported[d.Address].Overlapping(d.Path)) > 0 {
			continue
		}
		undone := d.Next == drift.Reverts || d.Next == drift.Overwrites || d.Next == drift.Replaces
		switch at := c.position(ch, value.LastName(d.Path[:min(1, len(d.Path))])); {
		case d.Next == drift.Creates:
			c.Report(driftReverted, ch.String(), at, "It was deleted outside Terraform, and this apply creates it again.").
				Fix = editing(at, "If it is meant to be gone, delete its block.")
		case d.Discarded:
			c.Report(driftReverted, ch.String(), at, "%s was changed outside Terraform and is ignored, but this apply replaces the object and loses the value.", d.Path).
				Path = d.Path.String()
		case undone && (d.Class == drift.Unmasked || d.Class == drift.Unconfigured || d.Class == drift.UnknownClass):
			finding := c.Report(driftReverted, ch.String(), at, "%s was changed outside Terraform, and this apply %s it.", d.Path, d.Next)
			finding.Path = d.Path.String()
			if block := c.Block(d.Address.Resource()); block != nil && !facts.Covers(block.Ignores, d.Path) {
				finding.Fix = editing(block.Pos, "To keep the change, put it in the code, or ignore it:\n"+ignoreLine(block, d.Path))
			}
		}
	}
}
