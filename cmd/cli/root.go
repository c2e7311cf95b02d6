package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newRoot(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "tfstrata",
		Short: "Read-only forensics and drift for Terraform and OpenTofu",
		Long: `tfstrata reports on a Terraform or OpenTofu stack. It changes nothing, prints no
secret, and never calls clean what it did not check.

A target is the folder of a root module (default: the current one), a bundle, a
state, plan JSON or lock file, or - for standard input.

Exit codes: 0 nothing to act on, 2 findings, 1 something went wrong.`,
		Example:       "  tfstrata audit\n  tfstrata drift envs/prod --format json",
		Version:       Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(c.in)
	root.SetOut(c.out)
	root.SetErr(c.err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		newAudit(c), newState(c), newOrder(c), newLock(c), newDrift(c), newFix(c), newCheck(c),
		newDiff(c), newTimeline(c), newQuery(c), newCapture(c), newMerge(c), newExplain(c),
	)
	return root
}
