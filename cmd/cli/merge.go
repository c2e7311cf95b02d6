package cli

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/report"
)

// merger holds the flags of merge.
type merger struct{ *reporter }

func newMerge(c *console) *cobra.Command {
	m := merger{newReporter(c, 0, "")}
	m.posts.publication.Merged = true
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join JSON reports, and render them in any format",
		Long: `Join the JSON reports of shards or of separate runs, and render the result in any
format. A shard that is missing or repeated is an error. Unless --fail-on is
given, the result fails as the command that made the reports would.`,
		Example: "  tfstrata merge shard-*.json --format html --output drift.html\n  tfstrata merge audit.json --format markdown",
		Args:    cobra.MinimumNArgs(1),
		RunE:    m.run,
	}
	m.addOutputFlags(cmd)
	cmd.Flags().BoolVar(&m.newOnly, "new-only", false, "fail only on findings that the reports do not mark as ongoing")
	cmd.Flags().DurationVar(&m.Timeout, "timeout", 0, "give up after this long, such as 10m")
	m.addConfigFlag(cmd)
	m.posts.addFlags(cmd)
	return cmd
}

func (m merger) run(cmd *cobra.Command, names []string) (err error) {
	c := m.console
	if m.Timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	if m.Request.Now, err = now(c); err != nil {
		return err
	}
	m.Request.Stdin, m.Question.NoValues = c.in, m.values == "none"
	var delivered atomic.Pointer[report.Report]
	err = m.Single(cmd.Context(), func(ctx context.Context) error {
		merged, err := m.merge(ctx, cmd, names)
		if err != nil {
			return err
		}
		return m.deliverInto(&delivered)(ctx, merged)
	})
	return m.publishAndConclude(cmd.Context(), delivered.Load(), err)
}

func (m merger) merge(ctx context.Context, cmd *cobra.Command, names []string) (*report.Report, error) {
	if err := cmp.Or(m.output.prepare(cmd, m.console), m.posts.prepare(cmd, m.console, &m.Job, m.values)); err != nil {
		return nil, err
	}
	if m.settingsFile != "" {
		if err := m.readSettings("."); err != nil {
			return nil, err
		}
		m.posts.publication.Targets = []string{m.settingsFile}
	}
	merged, err := m.Merge(ctx, names)
	if err == nil && !cmd.Flags().Changed("fail-on") {
		m.failOn = defaultThreshold(cmd.Root(), merged.Command)
	}
	return merged, err
}

func defaultThreshold(root *cobra.Command, command string) report.Severity {
	if cmd, _, err := root.Find([]string{command}); err == nil && command != "merge" && cmd.Flags().Lookup("fail-on") != nil {
		return report.Severity(cmd.Flags().Lookup("fail-on").DefValue)
	}
	return report.Never
}
