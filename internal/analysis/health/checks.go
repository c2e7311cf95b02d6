package health

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

var failedCheck = report.Define(report.Rule{
	ID: "failed-check", Severity: report.Warning,
	Summary: "A check block or a condition failed, or could not be evaluated, in the run that wrote the state.",
	Why:     "A failed check block is only a warning in that run's log, and nobody sees it again.",
	Fix:     "Run `terraform plan` to see the message, and mend what it names.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.State, Rank: 40, Needs: evidence.Needs{State: true}, Run: reportFailedChecks})
}

// reportFailedChecks gives one finding for all the instances of a block.
func reportFailedChecks(c *pass.Context) {
	if c.State == nil {
		return
	}
	var blocks []string
	failed := map[string][]string{}
	for _, check := range c.State.Checks {
		if check.Status != "fail" && check.Status != "error" {
			continue
		}
		block := withoutKeys(check.Address)
		if failed[block] == nil {
			blocks = append(blocks, block)
		}
		failed[block] = append(failed[block], check.Address)
	}
	slices.Sort(blocks)
	for _, block := range blocks {
		resource, _ := addr.ParseResource(block) // an output or a check block has no position
		finding := c.Report(failedCheck, block, c.PositionOf(resource, nil),
			"A condition of %s did not hold in the run that wrote this state.", report.List(failed[block], named))
		if len(failed[block]) > 1 {
			finding.Related = failed[block]
		}
	}
}

func withoutKeys(address string) string {
	path, err := addr.ParsePath(address)
	if err != nil {
		return address
	}
	return slices.DeleteFunc(path, func(step addr.Step) bool { return step.Attr == "" }).String()
}
