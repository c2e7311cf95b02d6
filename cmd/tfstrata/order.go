package main

import (
	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newOrder(c *console) *cobra.Command {
	r := newReporter(c, capture.Needs{State: true, Plans: capture.Normal}, analysis.Question{Order: true}, report.Never)
	cmd := &cobra.Command{
		Use:   "order [TARGET...]",
		Short: "Show what left the code, and the order in which it will be destroyed",
		Long: `Show each object that is in state and no longer in the code, in the waves in which
Terraform will destroy it, with the recorded dependencies that put it there.

With --offline it works from state and HCL alone, which cannot judge a change of
count or for_each. Given only a state file, or --all, it orders a full destroy.`,
		Example: `  tfstrata order
  tfstrata order --offline
  tfstrata order terraform.tfstate`,
		PreRun: func(*cobra.Command, []string) {
			if r.question.All {
				r.Needs.Plans = capture.NoPlans
			}
		},
	}
	cmd.Flags().BoolVar(&r.question.All, "all", false, "order a destroy of everything")
	return r.attach(cmd)
}
