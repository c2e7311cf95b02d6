package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/pipeline/history"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

// runner takes units from capture through the passes.
type runner struct {
	*Job
	question pass.Question
	// store may be nil.
	store *history.Store
	// steps returns what is told each step of a unit.
	steps func(unit) func(string)
}

// runUnits returns the stacks in order. Those that turn out not to be run are noted in the report as skipped.
func (j *Job) runUnits(ctx context.Context, targets []unit, store *history.Store, r *report.Report) ([]*stack, error) {
	units, err := j.units(ctx, targets)
	if err != nil {
		return nil, err
	}
	run := runner{Job: j, question: j.Question, store: store, steps: j.stepsOf}
	run.question.InFleet = len(units) > 1 || j.Shard != nil
	if run.question.InFleet && j.Question.Asks(pass.Audit) {
		run.question.Topics |= pass.Identities
	}
	var mutex sync.Mutex
	var done, running, failed int
	count := func(change func()) {
		mutex.Lock()
		defer mutex.Unlock()
		change()
		if len(units) > 1 && j.Log == nil {
			j.Progress(fmt.Sprintf("%d done, %d running, %d failed", done, running, failed))
		}
	}
	if len(units) == 1 {
		run.steps = func(unit) func(string) { return j.Progress }
	}
	stacks := make([]*stack, len(units))
	err = j.each(len(units), func(i int) {
		count(func() { running++ })
		stacks[i] = run.timed(ctx, units[i])
		count(func() {
			running, done = running-1, done+1
			outcome := "Done"
			if stacks[i].skipped == nil && !stacks[i].Complete {
				failed, outcome = failed+1, "Failed"
			}
			if len(units) > 1 {
				j.stepsOf(units[i])(fmt.Sprintf("%s (%d of %d)", outcome, done, len(units)))
			}
		})
	})
	if err != nil {
		return nil, err
	}
	for _, s := range stacks {
		if s.skipped != nil {
			r.Skipped = append(r.Skipped, *s.skipped)
		}
	}
	return slices.DeleteFunc(stacks, func(s *stack) bool { return s.skipped != nil }), nil
}

// each runs as many pieces of work at once as the job allows. Its error is that of a panic.
func (j *Job) each(n int, work func(int)) error {
	var group errgroup.Group
	group.SetLimit(max(j.Jobs, 1))
	for i := range n {
		group.Go(func() (err error) {
			defer stop.Recover(&err)
			work(i)
			return nil
		})
	}
	return group.Wait()
}

// timed runs a unit. It keeps the time only where it is wanted, as that makes two
// reports on the same evidence differ.
func (r runner) timed(ctx context.Context, u unit) *stack {
	started, run := time.Now(), &report.Run{StartedAt: r.Request.Now}
	var retries atomic.Int64
	s := r.attemptInTime(ctx, u, &retries)
	run.Attempts = 1 + int(retries.Load())
	if !r.Timed && r.History == "" && (!r.question.InFleet || s.Binary == nil) {
		return s
	}
	if s.Complete {
		run.LastSuccess = run.StartedAt
	}
	if !r.Reproducible {
		run.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	}
	s.Run = run
	return s
}

// attemptInTime returns a stack with an error alone where nothing else can be told. Its
// redactor is empty, so nothing of the work that was lost may get into it.
func (r runner) attemptInTime(ctx context.Context, u unit, retries *atomic.Int64) *stack {
	e := &evidence.Stack{Name: capture.NameOf(u.target), Workspace: u.workspace}
	switch {
	case u.err != nil:
		e.Fail(u.err)
	case ctx.Err() != nil:
		e.Fail(fmt.Errorf("it was not begun, as %w", stop.Reason(ctx)))
	default:
		s, err := within(ctx, r.Timeout, func(ctx context.Context) (*stack, error) { return r.attempt(ctx, u, retries) })
		if err == nil {
			return s
		}
		e = capture.Unread(r.request(ctx, u.target, u.workspace, r.steps(u)), err)
	}
	return r.analyse(facts.New(e, redact.New()), r.question, u)
}

// attempt captures a unit, again after each transient failure, and analyses it.
func (r runner) attempt(ctx context.Context, u unit, retries *atomic.Int64) (*stack, error) {
	f := r.gather(ctx, u)
	for n := 0; n < r.Retries && isTransient(f.Stack) && pause(ctx, time.Second<<min(n, 5)); n++ {
		retries.Add(1)
		r.steps(u)("Trying again after a passing failure")
		f = r.gather(ctx, u)
	}
	stop.Of(ctx).Checkpoint()
	s := r.analyse(f, r.question, u)
	if ctx.Err() != nil && s.Complete { // a step that may fail in silence can have been cut short
		return nil, stop.Reason(ctx)
	}
	if u.optional && f.NoState && (r.store == nil || !r.store.HadState(s.Stack)) {
		s.skipped = &report.Skipped{Name: s.Name, Reason: "its default workspace has no state", NoState: true}
	} else if f.Skipped != "" {
		s.skipped = &report.Skipped{Name: s.Name, Reason: f.Skipped}
	}
	if r.question.InFleet {
		s.secrets.Detach()
	}
	return s, nil
}

func (r runner) gather(ctx context.Context, u unit) *facts.Facts {
	request := r.request(ctx, u.target, u.workspace, r.steps(u))
	needs := analysis.Needs(r.question).Union(request.Needs)
	if r.question.Asks(pass.Drift) {
		needs.Plans = cmp.Or(request.Needs.Plans, r.Settings.Plans(u.target), needs.Plans)
	}
	needs.Digest = r.History != ""
	if needs.CodeOnly {
		needs.Plans = evidence.NoPlans
	}
	request.Needs = needs
	g := capture.New(request)
	f := facts.New(g.Stack, g.Secrets)
	if r.store != nil {
		f.Recall, f.RecallExposures = r.store.Traces, r.store.Exposures
	}
	if r.question.Asks(pass.Refactor) {
		g.Propose = func() string { return analysis.ProposedBlocks(f) }
	}
	g.Gather(ctx, f.Lacks)
	return f
}

// transient matches the words of throttling and of a network that failed.
var transient = regexp.MustCompile(`(?i)throttl|rate ?(?:limit|exceeded)|RequestLimitExceeded|too ?many ?requests|SlowDown|` +
	`(?:status|code|HTTP|response|error)\W{0,3}(?:429|502|503|504)\b|service ?unavailable|bad gateway|gateway time-?out|` +
	`connection (?:reset|refused|timed out)|i/o timeout|handshake timeout|no such host|temporary failure in name|network is unreachable|: (?:unexpected )?EOF\b`)

func isTransient(e *evidence.Stack) bool {
	return (e.Binary != nil || e.StateURL != "") && slices.ContainsFunc(e.Errors, transient.MatchString)
}

// pause waits, a little longer at random so that throttled stacks spread out.
// It reports false if the context ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d + rand.N(d/2+1)):
		return ctx.Err() == nil
	}
}
