package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/pipeline"
	"github.com/tfstrata/tfstrata/internal/report"
)

func newMerge(c *console) *cobra.Command {
	o, values := output{}, "redacted"
	job := source{console: c}
	posts := publishing{publication: pipeline.Publication{Merged: true}}
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join JSON reports, and render them in any format",
		Long: `Join the JSON reports of shards or of separate runs, and render the result in any
format. A shard that is missing or repeated is an error. Unless --fail-on is
given, the result fails as the command that made the reports would.`,
		Example: "  tfstrata merge shard-*.json --format html --output drift.html\n  tfstrata merge audit.json --format markdown",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			if err := cmp.Or(o.prepare(cmd, c), posts.prepare(cmd, c, &job.Job, values)); err != nil {
				return err
			}
			if job.settingsFile != "" {
				if err := job.readSettings("."); err != nil {
					return err
				}
				posts.publication.Targets = []string{job.settingsFile}
			}
			started, err := now(c)
			if err != nil {
				return err
			}
			job.Request.Stdin, job.Request.Now, job.Question.NoValues = c.in, started, values == "none"
			merged, err := job.Merge(cmd.Context(), names)
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("fail-on") {
				o.failOn = defaultThreshold(cmd.Root(), merged.Command)
			}
			err = o.deliver(cmd.Context(), c, merged)
			if err := errors.Join(err, posts.publish(cmd.Context(), c, merged, o.failOn)); err != nil {
				return err
			}
			return o.outcome(cmd.Context(), merged)
		},
	}
	cmd.Flags().SortFlags = false
	addChoice(cmd, &values, "values", "attribute values to print", "redacted", "none")
	o.addFlags(cmd)
	cmd.Flags().BoolVar(&o.newOnly, "new-only", false, "fail only on findings that the reports do not mark as ongoing")
	job.addConfigFlag(cmd)
	posts.addFlags(cmd)
	return cmd
}

func defaultThreshold(root *cobra.Command, command string) report.Severity {
	if cmd, _, err := root.Find([]string{command}); err == nil && command != "merge" && cmd.Flags().Lookup("fail-on") != nil {
		return report.Severity(cmd.Flags().Lookup("fail-on").DefValue)
	}
	return report.Never
}
