package main

import (
	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/report"
)

// reporter is what the reporting commands share: gather, analyse, deliver.
type reporter struct {
	console *console
	source
	output
	question analysis.Question
	values   string
}

func newReporter(c *console, needs capture.Needs, question analysis.Question, failOn report.Severity) *reporter {
	r := &reporter{console: c, question: question, values: "redacted"}
	r.Needs, r.failOn = needs, failOn
	return r
}

// attach gives a command its flags and its work.
func (r *reporter) attach(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().SortFlags = false
	if r.question.Drift {
		addChoice(cmd, &r.Needs.Plans, "plans", "plans to run", capture.Auto, capture.RefreshOnly, capture.Normal, capture.Both)
		cmd.Flags().BoolVar(&r.Needs.Deep, "deep", false, "plan a copy without ignore_changes, to see all that they hide")
		cmd.Flags().BoolVar(&r.question.ListNoise, "noise", false, "list the differences in spelling only, such as null for {}")
	}
	addChoice(cmd, &r.values, "values", "attribute values to print", "redacted", "none")
	r.output.addFlags(cmd)
	r.source.addFlags(cmd)
	cmd.RunE = r.run
	return cmd
}

func (r *reporter) run(cmd *cobra.Command, targets []string) error {
	if len(targets) == 0 {
		targets = []string{"."}
	}
	r.question.NoValues = r.values == "none"
	if err := r.source.prepare(r.console, targets); err != nil {
		return err
	}
	if err := r.output.prepare(cmd, r.console); err != nil {
		return err
	}
	return r.deliver(cmd.Context(), r.console, r.report(cmd, targets))
}

func (r *reporter) report(cmd *cobra.Command, targets []string) *report.Report {
	line := r.console.progress()
	defer line.Stop()
	result := &report.Report{FormatVersion: report.FormatVersion, Command: cmd.Name()}
	for _, target := range targets {
		result.Stacks = append(result.Stacks, analysis.Stack(r.gather(cmd.Context(), target, line), r.question))
	}
	return result
}
