package auditlog

import (
	"context"
	"time"
)

// pacer keeps requests to two in any window. It counts from the answers, so that
// the limit holds at the service however long a request takes to get there.
type pacer struct {
	window time.Duration
	// next holds the earliest times for the next request and for the one after it.
	next [2]time.Time
}

func (p *pacer) wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(p.next[0])):
	}
	return ctx.Err()
}

func (p *pacer) answered() { p.next = [2]time.Time{p.next[1], time.Now().Add(p.window)} }

// holdOff delays the next request by at least some time.
func (p *pacer) holdOff(delay time.Duration) {
	if at := time.Now().Add(delay); at.After(p.next[0]) {
		p.next[0] = at
	}
}
