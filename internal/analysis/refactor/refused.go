package refactor

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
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

// refusedAddresses holds those that the reported blocks name.
type refusedAddresses map[string]bool

func (c checker) refusedAddresses() refusedAddresses {
	addresses := refusedAddresses{}
	if !c.Planned() && c.Code != nil {
		for _, refusal := range c.Evaluator().Refusals() {
			addresses[refusal.Address] = true
		}
	}
	return addresses
}

// has reports whether a block names an address. The block may stand in any module around it.
func (r refusedAddresses) has(address string) bool {
	for more := true; more; _, address, more = strings.Cut(address, ".") {
		if r[address] {
			return true
		}
	}
	return false
}
