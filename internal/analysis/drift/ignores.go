package drift

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

var ineffectiveIgnore = report.Define(report.Rule{
	ID: "ineffective-ignore", Severity: report.Warning,
	Summary: "An ignore_changes entry cannot work: a dot into a map, a key in the wrong case, an index that is not there, or tags_all alone.",
	Why: "Terraform accepts the entry without a word and then undoes the change that it was meant to protect. " +
		"In `drift` the finding is info until a change actually slips through, so that a stack with no drift passes.",
	Fix: "Correct the entry, as `tfstrata fix --ignore` does.",
})

func init() { pass.Register(pass.Pass{Topic: pass.Drift, ByCode: pass.Only, Run: listIgnores}) }

// listIgnores is the inventory where there is no object to hold an entry against.
func listIgnores(c *pass.Context) {
	if c.Code == nil {
		c.Unanswered("ignore_changes", c.Missing.Code)
		return
	}
	c.Out.Ignores = []report.Ignore{}
	listed := map[config.Pos]addr.Resource{} // a module may be called many times
	for _, block := range c.Code.Resources() {
		for _, rule := range block.Ignores {
			listed[rule.Pos] = cmp.Or(listed[rule.Pos], block.Address)
			if listed[rule.Pos] != block.Address {
				continue
			}
			entry := report.Ignore{
				Address: block.Address.String(), Status: string(drift.NotEvaluated),
				Mask: maskOf(c, drift.Rule{Text: rule.Text, File: rule.Pos.File, Line: rule.Pos.Line}),
			}
			if rule.All {
				entry.Status, entry.Reason = string(drift.TooBroad), "it hides every change to the object"
			}
			c.Out.Ignores = append(c.Out.Ignores, entry)
		}
	}
	c.NotChecked("state, drift and what each ignore_changes hides: those take the state and a plan")
	c.UnreadModules("ignore_changes")
}

func reportIgnores(c *pass.Context, uses []drift.RuleUse) {
	if c.Code == nil {
		return
	}
	c.Out.Ignores = make([]report.Ignore, 0, len(uses))
	gaps := 0
	for _, use := range uses {
		entry := report.Ignore{
			Address: use.Resource.String(), Mask: maskOf(c, use.Rule), Status: string(use.Status),
			Masks: report.Texts(use.Masks), Reason: use.Reason, Instead: report.Texts(use.Instead),
		}
		for _, gap := range use.Gaps {
			entry.NotEvaluated = append(entry.NotEvaluated, report.Gap{Place: report.Place{Address: gap.Address.String(), Path: gap.Path.String()}, Why: gap.Why})
		}
		gaps += len(use.Gaps)
		c.Out.Ignores = append(c.Out.Ignores, entry)
		if use.Status == drift.Ineffective {
			finding := c.Report(ineffectiveIgnore, entry.Address, config.Pos(entry.Position), "ignore_changes = [%s] cannot work: %s.", entry.Rule, use.Reason)
			finding.Path = entry.Rule
			if len(entry.Instead) > 0 {
				finding.Fix = "Write it as:\nignore_changes = [" + strings.Join(entry.Instead, ", ") + "]"
			}
			if !use.Misses && !c.Question.Asks(pass.Audit) {
				finding.Severity = report.Info
			}
		}
	}
	if gaps > 0 && c.Unmasked == nil {
		c.NotChecked("whether reality matches the code at %s: the HCL alone does not give the value, and only a plan by --deep can", report.Count(gaps, "ignored path"))
	} else if gaps > 0 {
		c.NotChecked("whether reality matches the code at %s: not even a plan gives the value", report.Count(gaps, "ignored path"))
	}
}

func maskOf(c *pass.Context, rule drift.Rule) report.Mask {
	at := config.Pos{File: rule.File, Line: rule.Line}
	return report.Mask{Rule: rule.Text, Source: ignorePart(c.Code.Line(at), rule.Text), Position: report.Position(at)}
}

// ignoreList matches ignore_changes and as many entries as follow it.
var ignoreList = regexp.MustCompile(`\bignore_changes\s*=\s*(?:all\b|\[(?:[\s,]*[\pL\w.-]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\][\pL\w.-]*)*)*[\s,]*\]?)`)

// longestQuote keeps a generated line of many entries from being repeated for each of them.
const longestQuote = 2000

// ignorePart leaves out the rest of a line, where a comment or another argument
// can hold a secret. Of a line that only continues a list, that is all but the entry.
func ignorePart(line, entry string) string {
	if len(line) > longestQuote {
		return entry
	}
	if part := ignoreList.FindString(line); strings.Contains(part, entry) {
		return strings.TrimSpace(part)
	}
	return entry
}
