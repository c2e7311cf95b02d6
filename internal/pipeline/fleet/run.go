package fleet

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Unit is one workspace of one target.
type Unit struct {
	Target string
	// Workspace is "" for the selected one.
	Workspace string
	// Optional marks the default workspace among others. Every stack has one,
	// so it is no fault if it was never applied.
	Optional bool
	// Err is why the unit cannot be run.
	Err error
}

// Runner runs units. The evidence on each is dropped once it is analysed, so
// memory follows Jobs and not the fleet.
type Runner struct {
	Jobs, Retries int
	// Timeout limits each unit, retries included. 0 is no limit.
	Timeout time.Duration
	// Backoff is the wait before the first retry, and doubles.
	Backoff  time.Duration
	Question analysis.Question
	// Request says what to capture of a unit.
	Request func(context.Context, Unit) capture.Request
	// HadState reports whether an optional unit is known to have had a state. It may be nil.
	HadState func(*report.Stack) bool
	// Recall is that of [capture.Request].
	Recall func(name, path, workspace string) []drift.Trace
	// Progress is told whenever a unit starts or ends. It may be nil.
	Progress func(done, running, failed int)
}

// Run returns a report for each unit, in order. It is nil for an optional unit
// that has no state and never had one.
func (r Runner) Run(ctx context.Context, units []Unit) []*report.Stack {
	stacks := make([]*report.Stack, len(units))
	var mutex sync.Mutex
	var done, running, failed int
	count := func(change func()) {
		mutex.Lock()
		defer mutex.Unlock()
		if change(); r.Progress != nil {
			r.Progress(done, running, failed)
		}
	}
	r.each(len(units), func(i int) {
		count(func() { running++ })
		stacks[i] = r.one(ctx, units[i])
		count(func() {
			if running, done = running-1, done+1; stacks[i] != nil && !stacks[i].Complete {
				failed++
			}
		})
	})
	return stacks
}

func (r Runner) each(n int, work func(int)) {
	var group errgroup.Group
	group.SetLimit(max(r.Jobs, 1))
	for i := range n {
		group.Go(func() error { work(i); return nil })
	}
	_ = group.Wait() // work has no error to return
}

func (r Runner) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.Timeout > 0 {
		return context.WithTimeout(ctx, r.Timeout)
	}
	return context.WithCancel(ctx)
}

// Panic words a panic for the user.
func Panic(cause any) error {
	return fmt.Errorf("internal error (%v): this is a bug in tfstrata, please report it with the command that you ran", cause)
}

func (r Runner) one(ctx context.Context, unit Unit) (stack *report.Stack) {
	started, attempts := time.Now(), 1
	failure := func(err error) *report.Stack {
		return analysis.Stack(&evidence.Stack{Name: capture.NameOf(unit.Target), Workspace: unit.Workspace, Errors: []string{err.Error()}}, r.Question)
	}
	defer func() {
		if cause := recover(); cause != nil {
			stack = failure(Panic(cause))
		}
		if stack != nil {
			stack.Run = &report.Run{Seconds: time.Since(started).Round(time.Millisecond).Seconds(), Attempts: attempts}
		}
	}()
	if unit.Err != nil {
		return failure(unit.Err)
	}
	if ctx.Err() != nil {
		return failure(fmt.Errorf("the run was stopped before this stack: %w", ctx.Err()))
	}
	ctx, cancel := r.limit(ctx)
	defer cancel()
	gather := func() *evidence.Stack {
		request := r.Request(ctx, unit)
		request.Recall = r.Recall
		return capture.Stack(ctx, request)
	}
	e := gather()
	for ; attempts <= r.Retries && isTransient(e) && pause(ctx, r.Backoff<<min(attempts-1, 5)); attempts++ {
		e = gather()
	}
	stack = analysis.Stack(e, r.Question)
	if unit.Optional && e.NoState && (r.HadState == nil || !r.HadState(stack)) {
		return nil
	}
	return stack
}

// transient matches the words of throttling and of a network that failed.
var transient = regexp.MustCompile(`(?i)throttl|rate ?(?:limit|exceeded)|RequestLimitExceeded|too ?many ?requests|SlowDown|` +
	`(?:status|code|HTTP|response|error)\W{0,3}(?:429|502|503|504)\b|service ?unavailable|bad gateway|gateway time-?out|` +
	`connection (?:reset|refused|timed out)|i/o timeout|handshake timeout|no such host|temporary failure in name|network is unreachable|: (?:unexpected )?EOF\b`)

func isTransient(e *evidence.Stack) bool {
	return e.Binary != nil && slices.ContainsFunc(e.Errors, transient.MatchString)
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

// AllWorkspaces returns a unit for each workspace of each target.
func (r Runner) AllWorkspaces(ctx context.Context, targets []string) []Unit {
	units := make([][]Unit, len(targets))
	r.each(len(targets), func(i int) {
		unit := Unit{Target: targets[i]}
		defer func() {
			if cause := recover(); cause != nil {
				unit.Err = Panic(cause)
			}
			if unit.Err != nil {
				units[i] = []Unit{unit}
			}
		}()
		ctx, cancel := r.limit(ctx)
		defer cancel()
		var names []string
		names, unit.Err = capture.Workspaces(ctx, r.Request(ctx, Unit{Target: unit.Target, Workspace: "default"}))
		for _, name := range names {
			units[i] = append(units[i], Unit{Target: unit.Target, Workspace: name, Optional: name == "default" && len(names) > 1})
		}
	})
	return slices.Concat(units...)
}
