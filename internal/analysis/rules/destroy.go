package rules

import "github.com/tfstrata/tfstrata/internal/report"

// The rules on what an apply destroys.
var (
	Destroy = report.Define(report.Rule{
		ID: "destroy", Severity: report.Warning,
		Summary: "The next apply destroys or replaces an object.",
		Why:     "Its data goes with it, and whatever still uses it breaks.",
		Fix:     "If it should stay, restore its block, or add a removed block with destroy = false.",
	})
	DestroyCycle = report.Define(report.Rule{
		ID: "destroy-cycle", Severity: report.Error,
		Summary: "Recorded and configured dependencies form a cycle.",
		Why:     "Terraform merges the dependencies in state with those in the code, finds no order, and stops with \"Error: Cycle\".",
		Fix:     "Apply in two steps: first take the old dependency out and apply, then make the rest of the change.",
	})
)
