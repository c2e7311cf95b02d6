package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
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
func (j *Job) runUnits(ctx context.Context, units []unit, store *history.Store, r *report.Report) []*stack {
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
	j.each(len(units), func(i int) {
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
	for _, s := range stacks {
		if s.skipped != nil {
			r.Skipped = append(r.Skipped, *s.skipped)
		}
	}
	return slices.DeleteFunc(stacks, func(s *stack) bool { return s.skipped != nil })
}

func (j *Job) each(n int, work func(int)) {
	var group errgroup.Group
	group.SetLimit(max(j.Jobs, 1))
	for i := range n {
		group.Go(func() error { work(i); return nil })
	}
	_ = group.Wait() // work has no error to return
}

// Recover turns a panic into an error for the user. It must be deferred.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error (%v): this is a bug in tfstrata, please report it with the command that you ran", cause)
	}
}

// timed runs a unit. It keeps the time only where it is wanted, as that makes two
// reports on the same evidence differ.
func (r runner) timed(ctx context.Context, u unit) *stack {
	started, run := time.Now(), &report.Run{StartedAt: r.Request.Now, Attempts: 1}
	s, err := r.attempt(ctx, u, run)
	if err != nil {
		e := &evidence.Stack{Name: capture.NameOf(u.target), Workspace: u.workspace, Errors: []string{err.Error()}}
		s = r.analyse(facts.New(e, redact.New()), r.question, u)
	}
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

// attempt captures a unit, again after each transient failure, and analyses it.
func (r runner) attempt(ctx context.Context, u unit, run *report.Run) (s *stack, err error) {
	defer Recover(&err)
	if u.err != nil {
		return nil, u.err
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the run was stopped before this stack: %w", ctx.Err())
	}
	ctx, cancel := r.limit(ctx)
	defer cancel()
	f := r.gather(ctx, u)
	for ; run.Attempts <= r.Retries && isTransient(f.Stack) && pause(ctx, time.Second<<min(run.Attempts-1, 5)); run.Attempts++ {
		r.steps(u)("Trying again after a passing failure")
		f = r.gather(ctx, u)
	}
	s = r.analyse(f, r.question, u)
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
	needs.Plans, needs.Digest = cmp.Or(request.Needs.Plans, needs.Plans), r.History != ""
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
