package main

import (
	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newAudit(c *console) *cobra.Command {
	needs := capture.Needs{State: true, Lock: true, Drift: true, Plans: capture.Both}
	question := analysis.Question{State: true, Order: true, Lock: true, Drift: true}
	return newReporter(c, needs, question, report.Never).attach(&cobra.Command{
		Use:   "audit [TARGET...]",
		Short: "Report state, destroy order, providers and drift in one go",
		Long: `Report all that state, order, lock and drift do, from one capture: the state, a
refresh-only plan and a normal plan.`,
		Example: `  tfstrata audit
  tfstrata audit envs/prod --format json --output audit.json
  tfstrata audit --offline --state prod.tfstate --plan plan.json`,
	})
}
