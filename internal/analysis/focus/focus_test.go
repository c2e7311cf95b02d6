package focus

import (
	"fmt"
	"testing"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
)

// Each comparison of two addresses in a module allocates, so the count shows whether all pairs are compared.
func TestWorkGrowsWithTheMoves(t *testing.T) {
	wanted, err := selector.Parse("module.new")
	if err != nil {
		t.Fatal(err)
	}
	allocations := func(n int) float64 {
		return testing.AllocsPerRun(1, func() {
			out := &report.Stack{}
			for i := range n {
				from := fmt.Sprintf("module.old[%d].t.r", i)
				out.Moves = append(out.Moves, report.Move{From: from, To: fmt.Sprintf("module.new[%d].t.r", i)})
				out.Pending = append(out.Pending, report.Pending{Address: from}, report.Pending{Address: fmt.Sprintf("module.old[%d].t.r", n+i)})
			}
			Narrow(out, pass.Question{Only: []selector.Selector{wanted}})
			if len(out.Pending) != n {
				t.Errorf("%d objects are kept, want the %d that move", len(out.Pending), n)
			}
		})
	}
	if growth := allocations(1000) / allocations(250); growth > 5 {
		t.Errorf("four times the moves take %.1f times the allocations", growth)
	}
}
