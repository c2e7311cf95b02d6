package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newLock(c *console) *cobra.Command {
	r := newReporter(c, pass.Lock, report.Never)
	cmd := r.attach(&cobra.Command{
		Use:   "lock [TARGET...]",
		Short: "Check the lock file against code, state and disk",
		Long: `Show each provider's version, constraints and hashes, and the resources in state
that use it, and find where the lock file disagrees with code or state. It does not
fetch a remote state: give that with --state.`,
		Example: `  tfstrata lock
  tfstrata lock --verify --fail-on error
  tfstrata lock .terraform.lock.hcl --jq '.stacks[0].lock.providers[].version'`,
	})
	verify := cmd.Flags().Bool("verify", false, "recompute the hashes of the installed and mirrored packages")
	r.addMirrorFlag(cmd)
	hideFlags(cmd, "backend-config") // only init takes it
	cmd.PreRun = func(*cobra.Command, []string) {
		if *verify || len(r.Request.Mirrors) > 0 {
			r.Question.Topics |= pass.Packages
		}
	}
	return cmd
}
