package check

import (
	"github.com/tfstrata/tfstrata/internal/rules"
)

// refusedBlocks has nothing to find where a plan succeeded.
func (c *checker) refusedBlocks() {
	if c.planned {
		return
	}
	for _, refusal := range c.evaluator.Refusals() {
		c.report(rules.RefusedBlock, text(refusal.Address), refusal.Pos, "%s Every plan fails.", refusal.Why).Fix = refusal.Fix
	}
}

// text is an address that is already spelled out.
type text string

func (t text) String() string { return string(t) }
