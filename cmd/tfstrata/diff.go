package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/progress"
	"github.com/tfstrata/tfstrata/internal/report"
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
	hideFlags(cmd, "state", "plan", "lock-file")
	return cmd
}

// comparer is what diff and timeline share: they make one stack of many targets.
type comparer struct {
	console *console
	source
	output
	values string
}

func (m *comparer) question() analysis.Question {
	return analysis.Question{NoValues: m.values == "none"}
}

// attach gives a command its output flags and its work.
func (m *comparer) attach(cmd *cobra.Command, tell func(context.Context, []string, *progress.Line) *report.Stack) {
	cmd.Flags().SortFlags = false
	m.values, m.failOn = "redacted", report.Never
	addChoice(cmd, &m.values, "values", "attribute values to print", "redacted", "none")
	m.output.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, targets []string) error {
		if err := errors.Join(m.source.prepare(m.console, targets), m.output.prepare(cmd, m.console)); err != nil {
			return err
		}
		line := m.console.progress()
		stack := tell(cmd.Context(), targets, line)
		line.Stop()
		return m.deliver(cmd.Context(), m.console, &report.Report{
			FormatVersion: report.FormatVersion, Command: cmd.Name(), Tool: buildVersion(), Stacks: []*report.Stack{stack},
		})
	}
}

// hideFlags keeps shared flags that are of no use to a command out of its help.
func hideFlags(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		_ = cmd.Flags().MarkHidden(name) // the flag exists
	}
}
