// Package pipeline owns the order of the work, for one stack, a fleet and merge:
//
//	capture → evidence → facts → passes → events → history → across stacks → settings → redact → deliver → publish
//
// All before redaction sees true addresses and values, and nothing is added after it.
package pipeline

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/between"
	"github.com/tfstrata/tfstrata/internal/analysis/focus"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/pipeline/history"
	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

// FleetTimeout keeps one hung stack from holding a fleet's report back for ever.
const FleetTimeout = 30 * time.Minute

// Job is the work that a command line asks for.
type Job struct {
	// Command and Tool, which is tfstrata's version, go into the report.
	Command, Tool string
	Question      pass.Question
	// Request lacks its target. Its Needs add to those of the question, and its choice
	// of plans replaces the question's. Its Now is the report's stamp.
	Request capture.Request
	// Reproducible is set where the stamp is fixed, so that no duration is reported.
	Reproducible bool
	// Timed keeps the time and the attempts of each stack, as a history and a live fleet do.
	Timed bool
	// Undated leaves the time of live evidence out of a stack that has no other time of the run, so that two runs which find the same agree.
	Undated bool
	// Timeout limits each stack, retries included, and each stage that serves all stacks. 0 is no limit.
	Timeout time.Duration

	Selection
	Jobs, Retries int
	Settings      *settings.File

	// Events are the sources of the audit logs that are searched for who made the drift.
	Events []string

	// History is a folder, or "". Hook, which may be nil, gets the news at or above Threshold.
	History   string
	Hook      *webhook.Hook
	Threshold report.Severity

	// Token is that of the forge, or "". A provider can read it and quote it, so it is withheld as a stack's secrets are.
	Token string

	// Progress is told what is going on. It must be safe for concurrent use.
	Progress func(string)
	// Log, which may be nil, is told each step of each stack in a fleet, likewise.
	Log func(stack, step string)
}

// Deliver writes a finished report.
type Deliver func(context.Context, *report.Report) error

// Run answers the question for each stack of the targets. Its findings count as
// seen only if deliver succeeds.
func (j *Job) Run(ctx context.Context, targets []string, deliver Deliver) error {
	r := j.newReport()
	chosen, err := j.choose(ctx, targets, r)
	if err != nil {
		return err
	}
	store, err := j.openHistory(ctx)
	if err != nil {
		return err
	}
	if store != nil {
		defer store.Close()
	}
	done, started := j.shareTerragrunt(ctx), time.Now()
	stacks, err := j.runUnits(ctx, chosen, store, r)
	r.Fail(done())
	if err != nil {
		return err
	}
	closing := j.closingAfter(len(stacks), time.Since(started))
	if j.Shard == nil {
		r.Fail(focus.Nowhere(reportsOf(stacks), j.Question))
	}
	if err := j.searchEvents(ctx, stacks, r); err != nil {
		return err
	}
	if ctx.Err() != nil { // a run that was stopped says nothing of its stacks, so the history does not hear of it
		store = nil
	}
	var run *history.Run
	err = closing.run(ctx, func(context.Context) error {
		run, stacks = j.judge(store, stacks, r)
		return nil
	})
	if err != nil {
		return err
	}
	if run != nil && ctx.Err() == nil {
		r.Fail(run.Alert(ctx, j.Hook))
	}
	err = closing.run(ctx, func(delivering context.Context) error {
		j.finish(r, stacks, &settings.Tally{})
		if stopped := stop.Reason(ctx); stopped != nil && r.Complete() {
			r.Fail(stopped)
			r.Conclude()
		}
		return deliver(delivering, r)
	})
	if err != nil || run == nil || ctx.Err() != nil {
		return err
	}
	return stop.Of(ctx).Finish(run.Commit)
}

// judge takes the stacks through the history, the comparison with each other and the settings.
// With no store, the run that it returns is nil.
func (j *Job) judge(store *history.Store, stacks []*stack, r *report.Report) (*history.Run, []*stack) {
	var run *history.Run
	if store != nil {
		run, stacks = j.compareWithHistory(store, stacks)
	}
	if j.Question.Asks(pass.Audit) && j.Shard == nil {
		compareStacks(stacks)
	}
	for _, s := range stacks {
		s.settings.Judge(s.Stack, s.printed)
	}
	if run != nil {
		run.Record(j.Request.Now, j.Threshold, j.Hook)
	}
	if j.Shard != nil {
		j.describeShard(stacks)
	}
	if run != nil && j.Shard != nil && j.Question.Asks(pass.Audit) {
		r.Fail(run.Remember(j.Shard, j.Request.Now))
	}
	return run, stacks
}

func (j *Job) newReport() *report.Report {
	return &report.Report{Command: j.Command, Tool: j.Tool, CreatedAt: j.Request.Now, Shard: j.Shard}
}

// openHistory returns nil where the job has no use for one.
func (j *Job) openHistory(ctx context.Context) (*history.Store, error) {
	switch {
	case j.History != "":
		return history.Open(ctx, j.History, j.Command, j.Shard, cmp.Or(j.Timeout, FleetTimeout))
	case j.Hook != nil:
		return &history.Store{}, nil
	default:
		return nil, nil
	}
}

// compareWithHistory adds the findings on each state's past, and a stack for each workspace that vanished.
func (j *Job) compareWithHistory(store *history.Store, stacks []*stack) (*history.Run, []*stack) {
	var observations []*history.Observation
	for _, s := range stacks {
		observations = append(observations, s.observation)
	}
	run := store.Compare(observations)
	if !j.AllWorkspaces {
		return run, stacks
	}
	for _, gone := range run.Departures() {
		peer := stacks[slices.IndexFunc(stacks, func(s *stack) bool { return s.Name == gone.Name })]
		s := newStack(gone, nil)
		s.settings, s.order = peer.settings, peer.order
		stacks = append(stacks, s)
	}
	slices.SortStableFunc(stacks, func(a, b *stack) int { return a.order - b.order })
	return run, stacks
}

// finish is the end of every report: it counts the accept blocks, redacts, and gives the verdicts.
func (j *Job) finish(r *report.Report, stacks []*stack, tally *settings.Tally) *report.Report {
	r.Stacks = []*report.Stack{}
	for _, s := range stacks {
		tally.AddStack(s.settings, len(s.Errors) == 0)
		r.Stacks = append(r.Stacks, s.Stack)
	}
	r.Accepts = tally.Count(r.Stacks)
	if r.Shard == nil {
		r.Order = j.orderOf(r)
	}
	if r.Shard != nil {
		r.Shard.Undecided = tally.Undecided
	}
	slices.SortFunc(r.Skipped, func(a, b report.Skipped) int { return strings.Compare(a.Name, b.Name) })
	r.Skipped = slices.Compact(r.Skipped)
	for _, s := range stacks {
		if r.Shard == nil {
			s.Identities = nil
		}
		if s.secrets != nil && j.Token != "" {
			s.secrets.Learn("token", j.Token)
		}
		if j.Undated && !j.Reproducible {
			s.undate()
		}
		s.redact(r.Accepts, j.Question.NoValues)
		s.Conclude()
	}
	r.Stamp()
	r.Conclude()
	return r
}

// orderOf returns nil for one stack, and for a fleet whose stacks have nothing to do with each other.
func (j *Job) orderOf(r *report.Report) *report.StackOrder {
	order := between.Order(r.Stacks)
	isFleet := j.Recursive || slices.ContainsFunc(r.Stacks, func(s *report.Stack) bool { return s.Name != r.Stacks[0].Name })
	if isFleet && (len(order.Edges) > 0 || r.Command == "order" && j.Question.Asks(pass.Reads)) {
		return order
	}
	return nil
}

// request completes the job's request for one target. Each step of Terraform is told to progress.
func (j *Job) request(ctx context.Context, target, workspace string, progress func(string)) capture.Request {
	request := j.Request
	request.Target, request.Stdin, request.Driver.Workspace = target, j.stdin(ctx), cmp.Or(workspace, request.Driver.Workspace)
	request.Work = stop.Of(ctx)
	request.Driver.Step = func(name string) func() {
		progress(name)
		return func() { progress("") }
	}
	if j.Settings != nil {
		request.Driver = j.Settings.Configure(target, request.Driver)
	}
	return request
}

func (j *Job) stdin(ctx context.Context) io.Reader { return interruptible{ctx, j.Request.Stdin} }
