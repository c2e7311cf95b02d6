package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/progress"
)

func newDiff(c *console) *cobra.Command {
	m := &comparer{console: c}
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
	m.attach(cmd, func(ctx context.Context, targets []string, line *progress.Line) *report.Stack {
		ctx, older, cancel := m.request(ctx, targets[0], line)
		defer cancel()
		newer := older
		newer.Target = targets[1]
		stacks := capture.Pair(ctx, [2]capture.Request{older, newer})
		return analysis.Diff(stacks[0], stacks[1], m.question())
	})
	m.source.addFlags(cmd)
	hideFlags(cmd, "state", "plan")
	return cmd
}
