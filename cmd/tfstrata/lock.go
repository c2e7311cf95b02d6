package main

import (
	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newLock(c *console) *cobra.Command {
	return newReporter(c, capture.Needs{Lock: true, LocalState: true}, analysis.Question{Lock: true}, report.Never).attach(&cobra.Command{
		Use:   "lock [TARGET...]",
		Short: "Show the provider versions and hashes in the lock file",
		Long: `Show each provider's version, constraints and hashes, and the resources in state
that use it. It never starts Terraform: for a remote state, give --state.`,
		Example: `  tfstrata lock
  tfstrata lock .terraform.lock.hcl --jq '.stacks[0].lock.providers[].version'`,
	})
}
