package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/progress"
)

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
