package refactor

import (
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

func TestFixWithoutValuesTakesOutEachProposedKey(t *testing.T) {
	fix := func(first, second string) string {
		return "Switch it:\n" + keyedMove(`module.m["eu"].t.r`, 0, first) + "\n\n" + keyedMove("module.n[3].t.r", 12, second)
	}
	got := FixWithoutValues(report.Finding{Rule: indexShift.ID, Fix: fix("CANARY-one", `CANARY"]["two\`)})
	if got != fix("KEY0", "KEY12") {
		t.Error(got)
	}
}
