package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/pipeline"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/childenv"
)

// reporter is what the commands that make a report share: its flags fill in a job.
type reporter struct {
	source
	schedule
	output
	posts  publishing
	values string
	list   bool
}

func newReporter(c *console, topics pass.Topic, failOn report.Severity) *reporter {
	r := &reporter{source: source{console: c}, values: "redacted"}
	r.Question.Topics, r.failOn = topics, failOn
	return r
}

func (r *reporter) addOutputFlags(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	addChoice(cmd, &r.values, "values", "attribute values to print", "redacted", "none")
	r.output.addFlags(cmd)
}

// attach gives a command that asks about each stack its flags and its work.
func (r *reporter) attach(cmd *cobra.Command) *cobra.Command {
	needs, scheduled := analysis.Needs(r.Question), r.Question.Asks(pass.Drift)
	if scheduled {
		r.Request.Needs.Plans = needs.Plans
		addChoice(cmd, &r.Request.Needs.Plans, "plans", "plans to run", evidence.PlanChoices...)
		cmd.Flags().BoolVar(&r.Request.Needs.Deep, "deep", false, "plan a copy without ignore_changes, to see all that they hide")
		cmd.Flags().BoolVar(&r.Question.ListNoise, "noise", false, "list the differences in spelling only, such as null for {}")
		r.addEventsFlag(cmd)
	}
	r.addOutputFlags(cmd)
	if r.Question.Topics != pass.Lock { // its findings are about providers
		r.addAddressFlag(cmd)
	}
	r.source.addFlags(cmd, needs)
	if r.Question.Asks(pass.NextApply) || r.Question.Asks(pass.Refactor) {
		cmd.Flags().BoolVar(&r.Question.CodeOnly, "code-only", false, "read the code alone, with no state, binary or credentials")
	}
	r.addSelectionFlags(cmd, &r.list)
	if scheduled {
		r.addScheduleFlags(cmd)
	}
	r.posts.addFlags(cmd)
	cmd.RunE = r.run
	return cmd
}

func (r *reporter) run(cmd *cobra.Command, targets []string) error {
	if len(targets) == 0 {
		targets = []string{"."}
	}
	if r.Recursive && !cmd.Flags().Changed("timeout") {
		r.Timeout = pipeline.FleetTimeout
	}
	if !cmd.Flags().Changed("plans") {
		r.Request.Needs.Plans = evidence.NoPlans // which leaves the choice to the settings
	}
	defer r.stopProgress()
	if err := r.source.prepare(cmd, targets); err != nil {
		return err
	}
	if err := cmp.Or(r.checkCodeOnly(cmd), r.checkEvents(targets), r.prepareSchedule(cmd)); err != nil {
		return err
	}
	err := r.Prepare(cmd.Context(), func() error { return cmp.Or(r.prepareSelection(targets), r.output.prepare(cmd, r.console)) })
	if err != nil {
		return err
	}
	if len(r.Question.Only) > 0 && (r.History != "" || r.Hook != nil || len(r.posts.kinds) > 0) {
		return errors.New("--address leaves findings out, which a history, an alert or a post would take for resolved: " +
			"run it without --history, --publish, --webhook and " + childenv.Webhook)
	}
	if r.list {
		return r.listStacks(cmd.Context(), targets)
	}
	r.posts.publication.Targets = targets
	if err := r.posts.prepare(cmd, r.console, &r.Job, r.values); err != nil {
		return err
	}
	r.fitJobToOutput()
	var delivered atomic.Pointer[report.Report]
	err = r.Run(cmd.Context(), targets, r.deliverInto(&delivered))
	return r.publishAndConclude(cmd.Context(), delivered.Load(), err)
}

// deliverInto returns what writes a report, and keeps it unless the time ran out meanwhile.
func (r *reporter) deliverInto(delivered *atomic.Pointer[report.Report]) pipeline.Deliver {
	return func(ctx context.Context, finished *report.Report) error {
		r.stopProgress()
		err := r.deliver(ctx, r.console, finished)
		if ctx.Err() == nil {
			delivered.Store(finished)
		}
		return err
	}
}

// publishAndConclude ends a run. Its report is nil only if it has an error.
func (r *reporter) publishAndConclude(ctx context.Context, delivered *report.Report, runErr error) error {
	if delivered == nil {
		return runErr
	}
	if err := errors.Join(runErr, r.posts.publish(ctx, r.console, delivered, r.failOn)); err != nil {
		return err
	}
	return r.outcome(delivered)
}

// fitJobToOutput asks of the job what the output is to show.
func (r *reporter) fitJobToOutput() {
	r.Question.NoValues, r.Threshold = r.values == "none", r.failOn
	r.Timed, r.Undated = r.format == "prometheus", r.format != "html"
}

// checkCodeOnly refuses the flags that ask for more than the code.
func (r *reporter) checkCodeOnly(cmd *cobra.Command) error {
	if !r.Question.CodeOnly {
		return nil
	}
	for _, name := range []string{"state", "plan", "plans", "deep", "strict", "mirror", "all-workspaces", "history", "events"} {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s takes more than the code, which is all that --code-only reads: leave one of them out", name)
		}
	}
	if r.Question.Asks(pass.Refactor) && r.Request.Needs.Base == "" {
		return errors.New("--code-only compares two versions of the code: add --base REF, such as origin/main")
	}
	return nil
}

// compare gives a command that makes one stack of many targets its output flags and its work.
func (r *reporter) compare(cmd *cobra.Command, work func(ctx context.Context, targets []string) *report.Report) {
	r.addOutputFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, targets []string) error {
		return r.runSingle(cmd, targets, func(ctx context.Context) error {
			if err := r.output.prepare(cmd, r.console); err != nil {
				return err
			}
			r.fitJobToOutput()
			result := work(ctx, targets)
			r.stopProgress()
			return r.conclude(ctx, r.console, result)
		})
	}
}
