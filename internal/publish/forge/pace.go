package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	// patience is how long one run waits for rate limits in all.
	patience = 10 * time.Minute
	// settlingTime lets a forge finish a write whose answer was lost, before the list is asked about it.
	settlingTime = 3 * time.Second
)

// Clock tells the time and lets it pass.
type Clock interface {
	Now() time.Time
	// After is [time.After].
	After(time.Duration) <-chan time.Time
}

type clockKey struct{}

// WithClock makes the requests under a context wait by another clock than the machine's.
func WithClock(ctx context.Context, clock Clock) context.Context {
	return context.WithValue(ctx, clockKey{}, clock)
}

type machineClock struct{}

func (machineClock) Now() time.Time                         { return time.Now() }
func (machineClock) After(d time.Duration) <-chan time.Time { return time.After(d) }

func clockOf(ctx context.Context) Clock {
	if clock, ok := ctx.Value(clockKey{}).(Clock); ok {
		return clock
	}
	return machineClock{}
}

// pace keeps a client within the forge's rate limits.
type pace struct {
	// betweenWrites is the least time from one write's answer to the next write.
	betweenWrites time.Duration
	// nextWrite and nextRequest are the earliest times for those.
	nextWrite, nextRequest time.Time
	waited                 time.Duration
	// tell says why the run stands still.
	tell func(string)
}

func (*pace) wait(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-clockOf(ctx).After(d):
		}
	}
	if ctx.Err() != nil {
		return errStopped
	}
	return nil
}

// awaitTurn waits until a request may be sent, unless a rate limit lasts longer than a run waits.
func (c *client) awaitTurn(ctx context.Context, writes bool) error {
	now := clockOf(ctx).Now()
	delay := c.nextRequest.Sub(now)
	switch {
	case delay > patience-c.waited:
		return fmt.Errorf("%s's rate limit lasts until %s, and a run waits %.0f minutes at most: run again later",
			c.name, c.nextRequest.UTC().Format("15:04 MST"), patience.Minutes())
	case delay > 0:
		c.waited += delay
		c.tell(fmt.Sprintf("waiting %s for %s's rate limit", delay.Round(time.Second), c.name))
	}
	if writes {
		delay = max(delay, c.nextWrite.Sub(now))
	}
	return c.wait(ctx, delay)
}

// noteAnswer holds the next request back if this one used up the allowance. header may be nil.
func (p *pace) noteAnswer(ctx context.Context, wrote bool, header http.Header) {
	now := clockOf(ctx).Now()
	if wrote {
		p.nextWrite = now.Add(p.betweenWrites)
	}
	if delay, known := untilReset(header, now); known {
		p.nextRequest = now.Add(delay)
	}
}

// backOff holds the next request back after one was refused for a rate limit.
func (p *pace) backOff(ctx context.Context, header http.Header, attempt int) {
	now := clockOf(ctx).Now()
	delay, known := retryAfter(header, now)
	if !known {
		delay, known = untilReset(header, now)
	}
	if !known {
		delay = time.Minute * timesTwo(attempt)
	}
	// The floor grows, so that a forge which keeps asking for no wait uses up the run's patience too.
	p.nextRequest = now.Add(max(delay, time.Second*timesTwo(attempt)))
}

func retryAfter(header http.Header, now time.Time) (time.Duration, bool) {
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	at, err := http.ParseTime(header.Get("Retry-After"))
	return at.Sub(serverTime(header, now)), err == nil
}

func untilReset(header http.Header, now time.Time) (time.Duration, bool) {
	seconds, err := strconv.ParseInt(rateLimit(header, "Reset"), 10, 64)
	return time.Unix(seconds, 0).Add(time.Second).Sub(serverTime(header, now)), err == nil && isUsedUp(header)
}

func isUsedUp(header http.Header) bool { return rateLimit(header, "Remaining") == "0" }

// rateLimit reads a header by GitHub's name for it, or by GitLab's.
func rateLimit(header http.Header, name string) string {
	return cmp.Or(header.Get("X-RateLimit-"+name), header.Get("RateLimit-"+name))
}

// serverTime is what the times in an answer count from, as the machine's clock may be off.
func serverTime(header http.Header, now time.Time) time.Time {
	if at, err := http.ParseTime(header.Get("Date")); err == nil {
		return at
	}
	return now
}

// timesTwo is 1 for the first attempt, and doubles with each.
func timesTwo(attempt int) time.Duration { return 1 << (attempt - 1) }
