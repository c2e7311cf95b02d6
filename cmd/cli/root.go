package cli

import (
	"github.com/spf13/cobra"
)

func newRoot(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "tfstrata",
		Short: "Read-only forensics and drift for Terraform and OpenTofu",
		Long: `tfstrata reports on a Terraform or OpenTofu stack. It changes nothing, prints no
secret, and never calls clean what it did not check.

A target is the folder of a root module (default: the current one), a bundle, a
state, plan or lock file, or - for standard input.

Exit codes: 0 nothing to act on, 2 findings, 1 something went wrong.`,
		Example:       "  tfstrata audit\n  tfstrata drift envs/prod --format json",
		Version:       Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(c.in)
	root.SetOut(c.out)
	root.SetErr(c.err)
	root.SetFlagErrorFunc(flagError)
	root.PersistentFlags().BoolVar(&c.verbose, "verbose", false, "log a line for each step on standard error")
	root.PersistentFlags().BoolVar(&c.noColour, "no-color", false, "use no colour, as with NO_COLOR")
	root.AddCommand(
		newAudit(c), newState(c), newOrder(c), newLock(c), newDrift(c), newFix(c), newCheck(c),
		newDiff(c), newTimeline(c), newQuery(c), newCapture(c), newMerge(c), newExplain(c), newVersion(c),
	)
	return root
}
