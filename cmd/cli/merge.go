package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/pipeline"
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
			started, err := now(c)
			if err != nil {
				return err
			}
			job := pipeline.Job{Request: capture.Request{Stdin: c.in, Now: started}}
			merged, err := job.Merge(cmd.Context(), names)
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("fail-on") {
				o.failOn = defaultThreshold(cmd.Root(), merged.Command)
			}
			return o.conclude(cmd.Context(), c, merged)
		},
	}
	cmd.Flags().SortFlags = false
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.newOnly, "new-only", false, "fail only on findings that the reports do not mark as ongoing")
	return cmd
}

func defaultThreshold(root *cobra.Command, command string) report.Severity {
	if cmd, _, err := root.Find([]string{command}); err == nil && command != "merge" && cmd.Flags().Lookup("fail-on") != nil {
		return report.Severity(cmd.Flags().Lookup("fail-on").DefValue)
	}
	return report.Never
}
