// Package between holds the rules on the outputs that stacks read of each other.
package between

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

var outputMissing = report.Define(report.Rule{
	ID: "output-missing", Severity: report.Warning,
	Summary: "The stack reads an output that the code of the other stack does not declare.",
	Why:     "Its plan fails, at the latest once the other stack is applied.",
	Fix:     "Read an output that is there, or declare this one.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.Reads, ByCode: pass.Also, Needs: evidence.Needs{Reads: true}, Run: listReads})
	pass.Register(pass.Pass{Topic: pass.Refactor | pass.Reads, Rank: 160, ByCode: pass.Also, Run: checkReads})
}

func listReads(c *pass.Context) {
	if c.Links == nil {
		return
	}
	// The plans of drift have read the other state, wherever it is.
	onlyDrift := c.Question.Asks(pass.Drift) && !c.Question.Asks(pass.Audit)
	named := map[string]bool{}
	for _, r := range c.Links.Reads {
		if r.IsIdle() {
			if named[r.Source] || slices.ContainsFunc(c.Links.Reads, func(other evidence.Read) bool { return other.Source == r.Source && !other.IsIdle() }) {
				continue
			}
			r.Output, r.Optional = "", false // its state is still read
		}
		c.Out.Reads = append(c.Out.Reads, report.Read{
			Stack: r.Stack, Workspace: r.Workspace, Output: r.Output, Via: r.Via, Source: r.Source, Optional: r.Optional, Position: report.Position(r.Pos),
		})
		if r.Unresolved != "" && !named[r.Source] && (!r.Outside || !onlyDrift) {
			c.NotChecked("which stack %s reads (%s): %s", r.Source, r.Pos, r.Unresolved)
		}
		named[r.Source] = true
	}
	c.Out.Reads = slices.Compact(c.Out.Reads)
}

func checkReads(c *pass.Context) {
	if c.Links == nil {
		return
	}
	reported := map[[2]string]bool{}
	for _, r := range c.Links.Reads {
		switch key := [2]string{r.Source, r.Output}; {
		case reported[key]:
		case r.Awaited:
			c.Report(applyOrder, r.Source, r.Pos, "Apply %s first: its output %s is not in its state yet.", r.Stack, r.Output).Path = r.Output
			reported[key] = true
		case r.IsBroken():
			c.Report(outputMissing, r.Source, r.Pos, "It reads %s, which the code of %s does not declare.", r.Output, r.Stack).Path = r.Output
			reported[key] = true
		}
	}
}
