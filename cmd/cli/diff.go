package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newDiff(c *console) *cobra.Command {
	r := newReporter(c, 0, report.Never)
	cmd := &cobra.Command{
		Use:   "diff OLDER NEWER",
		Short: "Show what happened between two states, or two lock files",
		Long: `Show the objects that were added, removed, moved and changed between two
snapshots, and whether the newer can follow from the older. Formatting makes no
difference. For two lock files, show the upgrades, downgrades and replaced hashes.`,
		Example: `  tfstrata diff terraform.tfstate.backup terraform.tfstate
  tfstrata diff yesterday.tfstate envs/prod --fail-on error
  git show HEAD:.terraform.lock.hcl | tfstrata diff - .terraform.lock.hcl`,
		Args: func(_ *cobra.Command, targets []string) error {
			if len(targets) != 2 {
				return errors.New("diff compares two targets: give the older, then the newer")
			}
			if targets[0] == "-" && targets[1] == "-" {
				return errors.New("standard input holds only one target: give the other as a file")
			}
			return nil
		},
	}
	r.compare(cmd, func(ctx context.Context, targets []string) *report.Report { return r.Diff(ctx, targets[0], targets[1]) })
	r.addAddressFlag(cmd)
	r.source.addFlags(cmd, evidence.Needs{})
	hideFlags(cmd, "state", "plan")
	return cmd
}
