package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newDrift(c *console) *cobra.Command {
	return newReporter(c, pass.Drift|pass.Reads, report.Warning).attach(&cobra.Command{
		Use:   "drift [TARGET...]",
		Short: "Show what changed outside Terraform, and what the next apply does about it",
		Long: `Show each attribute that changed outside Terraform, next to the ignore_changes
entry that masks it, and what the next apply will do.

It runs a refresh-only plan, and a normal plan if that finds any difference or
fails. Each change in the normal plan gets a cause, which --min-severity info lists.`,
		Example: `  tfstrata drift
  tfstrata drift envs/prod --workspace eu --var-file eu.tfvars
  tfstrata drift --address module.network --min-severity info
  tfstrata drift --offline --plan plan.json --schema schema.json
  tfstrata drift --events cloudtrail
  tfstrata drift --fail-if '.stacks[].drift[] | .class == "masked"'`,
	})
}
