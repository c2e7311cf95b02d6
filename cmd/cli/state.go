package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newState(c *console) *cobra.Command {
	return newReporter(c, pass.State, report.Never).attach(&cobra.Command{
		Use:   "state [TARGET...]",
		Short: "Show a state's serial, lineage and counts, and whether it is sound",
		Long: `Show a state's serial, lineage, format and writer, and count its instances by
module, provider and type. Find what is wrong inside it, and beside it: a lock
left behind, an errored.tfstate, a backup that is newer. A local state is read
without starting Terraform.`,
		Example: `  tfstrata state
  tfstrata state terraform.tfstate.backup
  terraform state pull | tfstrata state - --jq '.stacks[0].state.serial'`,
	})
}
