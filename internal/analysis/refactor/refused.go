package refactor

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
)

// refusedBlocks has nothing to find where a plan succeeded.
func (c *checker) refusedBlocks() {
	if c.planned {
		return
	}
	for _, refusal := range c.evaluator.Refusals() {
		c.report(rules.RefusedBlock, text(refusal.Address), refusal.Pos, "%s Every plan fails.", refusal.Why).Fix = refusal.Fix
		c.refused[refusal.Address] = true
	}
}

// isRefused reports whether a block that names an address has been reported. The
// block may stand in any module around it.
func (c *checker) isRefused(address string) bool {
	for more := true; more; _, address, more = strings.Cut(address, ".") {
		if c.refused[address] {
			return true
		}
	}
	return false
}

// text is an address that is already spelled out.
type text string

func (t text) String() string { return string(t) }
