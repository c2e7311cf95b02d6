package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/pipeline/fleet"
	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newMerge(c *console) *cobra.Command {
	o := output{}
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join JSON reports, and render them in any format",
		Long: `Join the JSON reports of shards or of separate runs, and render the result in any
format. A shard that is missing or repeated is an error. Unless --fail-on is
given, the result fails as the command that made the reports would.`,
		Example: "  tfstrata merge shard-*.json --format html --output drift.html\n  tfstrata merge audit.json --format markdown",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			if err := o.prepare(cmd, c); err != nil {
				return err
			}
			merged, err := merge(cmd, c, names)
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("fail-on") {
				o.failOn = defaultThreshold(cmd.Root(), merged.Command)
			}
			return o.deliver(cmd.Context(), c, merged)
		},
	}
	cmd.Flags().SortFlags = false
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.newOnly, "new-only", false, "fail only on findings that the reports do not mark as ongoing")
	return cmd
}

// merge goes on past a report that cannot be read, as long as one can.
func merge(cmd *cobra.Command, c *console, names []string) (*report.Report, error) {
	var reports []*report.Report
	var read, failures []string
	for _, name := range names {
		r, err := readReport(interruptible{cmd.Context(), c.in}, name)
		if err != nil {
			failures = append(failures, fmt.Sprintf("%s: %s", name, err))
			continue
		}
		reports, read = append(reports, r), append(read, name)
	}
	if len(reports) == 0 {
		return nil, errors.New(failures[0])
	}
	merged := fleet.Merge(reports, read)
	merged.Errors = append(failures, merged.Errors...)
	if merged.Command != "audit" || len(reports) == 1 && reports[0].Shard == nil {
		return merged, nil
	}
	rules, err := settings.Find(".")
	if err != nil {
		return nil, err
	}
	at, err := now(c)
	fleet.Across(merged.Stacks)
	for _, stack := range merged.Stacks {
		rules.Judge(stack.Name, stack, at)
		stack.Conclude()
	}
	return merged, err
}

func readReport(stdin io.Reader, name string) (*report.Report, error) {
	if name == "-" {
		return fleet.ReadReport(stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%w: check the path", err)
	}
	defer file.Close()
	return fleet.ReadReport(file)
}

func defaultThreshold(root *cobra.Command, command string) report.Severity {
	if cmd, _, err := root.Find([]string{command}); err == nil && command != "merge" && cmd.Flags().Lookup("fail-on") != nil {
		return report.Severity(cmd.Flags().Lookup("fail-on").DefValue)
	}
	return report.Never
}
