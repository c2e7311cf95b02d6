// Package stop ends work on time, whatever it is doing.
//
// Code that waits for a process or a server watches its context. Code that computes, or that
// is stuck in a system call, cannot. So [Await] runs work on a goroutine of its own, and
// gives it up if it outlasts its context by half a second.
package stop

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// notice is how long work gets to end by itself, before what it holds is released for it.
	notice = 200 * time.Millisecond
	// windUp is how long it then gets to tell what it has found. Work within work takes it
	// twice, and all must fit in a second.
	windUp = 350 * time.Millisecond
	// longestRelease lets Terraform give up the lock on its state, and bounds a release that is itself stuck.
	longestRelease = 10 * time.Second
)

// The errors of [Reason].
var (
	ErrTimedOut    = errors.New("the run timed out: raise --timeout")
	ErrInterrupted = errors.New("the run was interrupted: nothing was changed, so run the command again")
)

// Reason says why a context has ended, and returns nil if it has not.
func Reason(ctx context.Context) error {
	switch {
	case ctx.Err() == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return ErrTimedOut
	default:
		return ErrInterrupted
	}
}

// Await returns the result of work, a panic in it as an error, or the [Reason] for giving it up.
// Work that is given up may run on for a while, so the caller must not touch what it writes to.
func Await[T any](ctx context.Context, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &Work{outer: Of(ctx)}
	returned := make(chan struct{})
	defer close(returned)
	forget, _ := w.outer.hold(func() {
		cancel()
		<-returned
	})
	defer forget()

	var result T
	var err error
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		defer Recover(&err)
		err = ErrInterrupted // unless it gets past every checkpoint
		result, err = work(context.WithValue(ctx, workKey{}, w))
	}()
	select {
	case <-finished:
	case <-ctx.Done():
	}
	if !closesWithin(finished, notice) {
		released := make(chan struct{})
		go func() {
			defer close(released)
			w.release()
		}()
		closesWithin(released, longestRelease)
	}
	if !closesWithin(finished, windUp) {
		w.givenUp.Store(true)
		var none T
		return none, Reason(ctx)
	}
	return result, err
}

// Run is [Await] for work that has no result.
func Run(ctx context.Context, work func(context.Context) error) error {
	_, err := Await(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, work(ctx) })
	return err
}

func closesWithin(finished <-chan struct{}, patience time.Duration) bool {
	select {
	case <-finished:
		return true
	case <-time.After(patience):
		return false
	}
}

// Work is one call of [Await], as the work sees it. A nil Work is never given up.
type Work struct {
	outer   *Work
	givenUp atomic.Bool

	mutex    sync.Mutex
	held     []*func()
	released bool
}

type workKey struct{}

// Of returns the innermost work that a context belongs to, or nil.
func Of(ctx context.Context) *Work {
	w, _ := ctx.Value(workKey{}).(*Work)
	return w
}

// GivenUp reports whether nobody waits for the result any more.
func (w *Work) GivenUp() bool { return w != nil && (w.givenUp.Load() || w.outer.GivenUp()) }

// Checkpoint ends the calling goroutine if the work has been given up. Its deferred calls
// run, but no recover can turn that into a result that is half done.
func (w *Work) Checkpoint() {
	if w.GivenUp() {
		runtime.Goexit()
	}
}

// Hold returns a function that calls release, once. If the work is about to be given up, [Await]
// calls it too, and waits for it. So release must be safe to call while the work goes on.
func (w *Work) Hold(release func() error) func() error {
	release = sync.OnceValue(release)
	forget, inTime := w.hold(func() { _ = release() }) // the work gets the error if it asks
	if !inTime {
		_ = release() // likewise
	}
	return func() error {
		defer forget()
		return release()
	}
}

// Finish runs a step that must not be left half done, such as writing a folder. [Await] waits for it.
// If the work is about to be given up, the step does not begin.
func (w *Work) Finish(step func() error) error {
	done := make(chan struct{})
	defer close(done)
	forget, inTime := w.hold(func() { <-done })
	defer forget()
	if !inTime {
		return ErrInterrupted
	}
	return step()
}

func (w *Work) hold(release func()) (forget func(), inTime bool) {
	if w == nil {
		return func() {}, true
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.held = append(w.held, &release)
	return func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.held = slices.DeleteFunc(w.held, func(other *func()) bool { return other == &release })
	}, !w.released
}

// release goes from the latest to the earliest, as deferred calls do.
func (w *Work) release() {
	w.mutex.Lock()
	held := slices.Clone(w.held)
	w.released = true
	w.mutex.Unlock()
	for _, release := range slices.Backward(held) {
		(*release)()
	}
}
