package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/pipeline/fleet"
	"github.com/tfstrata/tfstrata/internal/pipeline/history"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/progress"
)

// reporter is what the reporting commands share: gather, analyse, deliver.
type reporter struct {
	console *console
	source
	selection
	schedule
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
	r.selection.addFlags(cmd)
	if r.question.Drift {
		r.schedule.addFlags(cmd, &r.output)
	}
	cmd.RunE = r.run
	return cmd
}

func (r *reporter) run(cmd *cobra.Command, targets []string) error {
	if len(targets) == 0 {
		targets = []string{"."}
	}
	if err := r.prepare(cmd, targets); err != nil {
		return err
	}
	result := &report.Report{FormatVersion: report.FormatVersion, Command: cmd.Name(), Tool: buildVersion(), Stacks: []*report.Stack{}}
	targets, err := r.choose(targets, result)
	if err != nil {
		return err
	}
	if r.list {
		return listUnits(r.console, r.units(cmd.Context(), r.runner(nil, false), &r.source, targets), result.Skipped)
	}
	store, err := r.open(cmd.Context(), result, r.timeout)
	if err != nil {
		return err
	}
	if store != nil {
		defer store.Close()
	}
	targets = r.fill(cmd.Context(), result, targets, store)
	r.conclude(cmd.Context(), result, targets, store)
	return r.deliver(cmd.Context(), r.console, result)
}

func (r *reporter) prepare(cmd *cobra.Command, targets []string) error {
	r.question.NoValues = r.values == "none"
	if r.recursive && !cmd.Flags().Changed("timeout") {
		r.timeout = fleetTimeout
	}
	if err := r.source.prepare(r.console, targets); err != nil {
		return err
	}
	return cmp.Or(r.selection.prepare(&r.source, targets), r.schedule.prepare(cmd, r.console, &r.output, &r.source), r.output.prepare(cmd, r.console))
}

// runner shows the steps of a single stack on the line, or else the fleet's tally.
func (r *reporter) runner(line *progress.Line, single bool) fleet.Runner {
	runner := fleet.Runner{Jobs: r.jobs, Retries: r.retries, Timeout: r.timeout, Backoff: time.Second, Question: r.question}
	steps := line
	if !single {
		steps = nil
		runner.Progress = func(done, running, failed int) {
			line.Set(fmt.Sprintf("%d done, %d running, %d failed", done, running, failed))
		}
	}
	runner.Request = func(ctx context.Context, unit fleet.Unit) capture.Request {
		request := r.requestFor(ctx, unit.Target, steps)
		request.Driver.Workspace = unit.Workspace
		request.Driver = r.settings.Configure(unit.Target, request.Driver)
		return request
	}
	return runner
}

// fill runs the stacks, and returns the target of each that it adds to the report.
func (r *reporter) fill(ctx context.Context, result *report.Report, targets []string, store *history.Store) (reported []string) {
	line := r.console.progress()
	defer line.Stop()
	units := r.units(ctx, r.runner(line, true), &r.source, targets)
	inFleet := len(units) > 1 || result.Shard != nil
	r.question.Identities = inFleet && result.Command == "audit"
	runner := r.runner(line, len(units) == 1)
	if store != nil {
		runner.HadState, runner.Recall = store.HadState, store.Traces
	}
	for i, stack := range runner.Run(ctx, units) {
		if stack == nil {
			result.Skipped = append(result.Skipped, report.Skipped{Name: capture.NameOf(units[i].Target), Reason: "its default workspace has no state"})
			continue
		}
		r.time(stack, inFleet)
		result.Stacks, reported = append(result.Stacks, stack), append(reported, units[i].Target)
	}
	return reported
}

// time keeps the facts of a run only where they are wanted, as they make two
// reports on the same evidence differ.
func (r *reporter) time(stack *report.Stack, inFleet bool) {
	if r.history == "" && r.format != "prometheus" && (!inFleet || stack.Binary == nil) {
		stack.Run = nil
		return
	}
	if stack.Run.StartedAt = r.Now; stack.Complete {
		stack.Run.LastSuccess = r.Now
	}
	if r.console.getenv("SOURCE_DATE_EPOCH") != "" {
		stack.Run.Seconds = 0
	}
}

// conclude adds what takes more than one stack or run, and settles each verdict.
func (r *reporter) conclude(ctx context.Context, result *report.Report, targets []string, store *history.Store) {
	if result.Command == "audit" && result.Shard == nil {
		fleet.Across(result.Stacks)
	}
	judge := func(i int, stack *report.Stack) { r.settings.Judge(targets[i], stack, r.Now) }
	if store != nil && ctx.Err() == nil { // a run that was stopped says nothing of the stacks
		run := history.Run{Now: r.Now, Threshold: r.failOn, Hook: r.hook, AllWorkspaces: r.allWorkspaces, Judge: judge}
		for _, peer := range store.Update(ctx, result, run) {
			targets = append(targets, targets[peer])
		}
	} else {
		for i, stack := range result.Stacks {
			judge(i, stack)
		}
	}
	for _, stack := range result.Stacks {
		stack.Conclude()
	}
	result.Accepts = r.settings.Accepts(result.Stacks, targets, r.Now)
}
