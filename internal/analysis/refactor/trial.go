package refactor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// ProposedBlocks returns the moved blocks that the rules would give, for a trial of them.
func ProposedBlocks(c *pass.Context) string {
	checker{c}.reportRenames()
	return blocksOf(c.Out.Moves)
}

func blocksOf(moves []report.Move) string {
	var text strings.Builder
	for _, move := range moves {
		text.WriteString(move.Block() + "\n")
	}
	return text.String()
}

// reportTrial says what Terraform made of the blocks. A bundle may hold a trial of
// other blocks, from another release, which says nothing of these.
func (c checker) reportTrial() {
	trial, these := c.Trial, "this moved block"
	if len(c.Out.Moves) > 1 {
		these = fmt.Sprintf("these %d moved blocks", len(c.Out.Moves))
	}
	switch {
	case len(c.Out.Moves) == 0 || trial == nil || trial.Blocks != blocksOf(c.Out.Moves):
	case slices.ContainsFunc(trial.Diagnostics, isRefusedMove):
		c.withdrawMoves(trial.Diagnostics[slices.IndexFunc(trial.Diagnostics, isRefusedMove)].Summary)
	case trial.Plan == nil:
		c.NotChecked(report.GapOfTrialPlan+"%s: %s", these, trial.Failure)
	default:
		c.Out.WithMoves = sumUp(trial.Plan, these)
	}
}

var aboutMoves = regexp.MustCompile(`(?i)\bmoved?\b`)

func isRefusedMove(d evidence.Diagnostic) bool { return aboutMoves.MatchString(d.Summary) }

// withdrawMoves offers commands in place of blocks that Terraform refuses.
func (c checker) withdrawMoves(why string) {
	for _, move := range c.Out.Moves {
		for i := range c.Out.Findings {
			if finding := &c.Out.Findings[i]; strings.HasSuffix(finding.Fix, move.Block()) {
				finding.Fix = fmt.Sprintf("Terraform refuses the moved blocks for this change (%s). Delete the ones that it conflicts with, or run this right before the apply:\n%s",
					why, c.command("state mv", move.From, move.To))
			}
		}
	}
	c.Out.Moves = []report.Move{}
}

func sumUp(plan *drift.Plan, these string) *report.WithMoves {
	sum := &report.WithMoves{Destroyed: []string{}, Other: len(planjson.ChangedOutputs(plan.JSON))}
	for _, change := range plan.JSON.ResourceChanges {
		action := planjson.ActionOf(change.Change)
		if action == planjson.Create || action == planjson.Replace || action == planjson.ForgetAndCreate {
			sum.Add++
		}
		if action == planjson.Forget || action == planjson.ForgetAndCreate || change.Change.Importing != nil {
			sum.Other++
		}
		if action == planjson.Update {
			sum.Change++
		} else if action.Destroys() {
			sum.Destroy, sum.Destroyed = sum.Destroy+1, append(sum.Destroyed, change.Address)
		}
	}
	words := fmt.Sprintf("%d to add, %d to change, %d to destroy", sum.Add, sum.Change, sum.Destroy)
	if sum.Add+sum.Change+sum.Destroy+sum.Other == 0 {
		words = "no changes"
	}
	if sum.Other > 0 {
		words += fmt.Sprintf(", and %s to outputs or to what state tracks", report.Count(sum.Other, "change"))
	}
	sum.Verdict = "with " + these + ": " + words
	return sum
}
