package refactor

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

var refusedBlock = report.Define(report.Rule{
	ID: "refused-block", Severity: report.Error,
	Summary: "A moved, removed or import block contradicts the code or another such block.",
	Why: "Terraform refuses to move or remove what is still declared, to import into what is not, " +
		"and to follow two moves from or to one address. Every plan fails.",
	Fix: "Correct the block, or delete it.",
})

func init() { register(10, checker.refusedBlocks) }

// refusedBlocks has nothing to find where a plan succeeded.
func (c checker) refusedBlocks() {
	if c.Planned() {
		return
	}
	for _, refusal := range c.Evaluator().Refusals() {
		c.Report(refusedBlock, refusal.Address, refusal.Pos, "%s Every plan fails.", refusal.Why).Fix = editing(refusal.Pos, refusal.Fix)
	}
}

// isRefused reports whether a block that names an address has been reported. The
// block may stand in any module around it.
func (c checker) isRefused(address string) bool {
	if c.Planned() {
		return false
	}
	refusals := c.Evaluator().Refusals()
	for more := true; more; _, address, more = strings.Cut(address, ".") {
		if slices.ContainsFunc(refusals, func(r config.Refusal) bool { return r.Address == address }) {
			return true
		}
	}
	return false
}
