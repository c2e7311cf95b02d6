package pipeline

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

// within runs one stage under a time-out, or with 0 under none. See [stop.Await] for its error.
func within[T any](ctx context.Context, timeout time.Duration, stage func(context.Context) (T, error)) (T, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	return stop.Await(ctx, stage)
}

// inTime is [within] for a stage that fails if it ends late.
func inTime(ctx context.Context, timeout time.Duration, stage func(context.Context) error) error {
	_, err := within(ctx, timeout, func(ctx context.Context) (struct{}, error) {
		return struct{}{}, cmp.Or(stage(ctx), stop.Reason(ctx))
	})
	return err
}

// Prepare runs a step that comes before the stacks under the job's time-out. One that ends only
// just too late still counts, so that a report can name the stacks that timed out.
func (j *Job) Prepare(ctx context.Context, step func() error) error {
	_, err := within(ctx, j.Timeout, func(context.Context) (struct{}, error) { return struct{}{}, step() })
	return err
}

// Single runs a command that has no fleet, from its settings to its output, under the job's time-out.
func (j *Job) Single(ctx context.Context, command func(context.Context) error) error {
	return inTime(ctx, j.Timeout, func(ctx context.Context) error {
		done := j.shareTerragrunt(ctx)
		err := command(ctx)
		if closeErr := done(); closeErr != nil {
			return errors.Join(err, closeErr)
		}
		return err
	})
}

// closing is the time-out of each stage that follows the stacks.
type closing time.Duration

// closingAfter leaves the report on one stack what that stack has left of the time-out. A fleet's
// gets as long as a stack does, and so does that on a stack which timed out.
func (j *Job) closingAfter(stacks int, took time.Duration) closing {
	if stacks == 1 && took < j.Timeout {
		return closing(j.Timeout - took)
	}
	if j.Timeout > 0 {
		return closing(max(j.Timeout, leastClosing))
	}
	return 0
}

// leastClosing is enough to say that a stack timed out, however short the time-out is.
const leastClosing = 400 * time.Millisecond

// run is not cancelled by a signal until the whole command is about to be given up, so that what was found until then is still told.
func (c closing) run(ctx context.Context, stage func(context.Context) error) error {
	return inTime(context.WithoutCancel(ctx), time.Duration(c), stage)
}
