package stop_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

func TestStuckWorkWithinStuckWorkIsGivenUpInASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		stuck, released := make(chan struct{}), make(chan string, 3)
		hold := func(ctx context.Context, name string) func() error {
			return stop.Of(ctx).Hold(func() error { released <- name; return nil })
		}
		started := time.Now()
		err := stop.Run(ctx, func(ctx context.Context) error {
			hold(ctx, "outer")
			_ = stop.Run(ctx, func(ctx context.Context) error {
				defer hold(ctx, "inner")() //nolint:errcheck // it has none
				cancel()
				<-stuck
				stop.Of(ctx).Checkpoint()
				t.Error("the work went past its checkpoint")
				return nil
			})
			<-stuck
			return nil
		})
		if took := time.Since(started); !errors.Is(err, stop.ErrInterrupted) || took >= time.Second {
			t.Errorf("after %s: %v", took, err)
		}
		close(stuck)
		synctest.Wait()
		if len(released) != 2 || !slices.Equal([]string{<-released, <-released}, []string{"inner", "outer"}) {
			t.Error("not each was released once, the inner first")
		}
	})
}

func TestWorkThatEndsByItselfKeepsItsResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		got, err := stop.Await(ctx, func(ctx context.Context) (error, error) {
			<-ctx.Done()
			return stop.Reason(ctx), nil
		})
		if err != nil || !errors.Is(got, stop.ErrTimedOut) {
			t.Errorf("got %v and %v", got, err)
		}
	})
}

func TestAStepIsFinishedOrNotBegun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		steps := 0
		err := stop.Run(ctx, func(ctx context.Context) error {
			step := func() error {
				cancel()
				time.Sleep(5 * time.Second)
				steps++
				return nil
			}
			return errors.Join(stop.Of(ctx).Finish(step), stop.Of(ctx).Finish(step))
		})
		if steps != 1 || !errors.Is(err, stop.ErrInterrupted) {
			t.Errorf("%d steps: %v", steps, err)
		}
	})
}

func TestAPanicIsAnErrorThatSaysWhereAndNotWhat(t *testing.T) {
	err := stop.Run(t.Context(), func(context.Context) error { panic("cannot use CANARY-password") })
	if text := err.Error(); strings.Contains(text, "CANARY") || !strings.Contains(text, "internal error") || !strings.Contains(text, t.Name()) {
		t.Error(text)
	}
}
