package cli

import (
	"cmp"
	"io"
	"sync/atomic"
	"time"
)

// outlet is one of the caller's streams, which work that was given up must not write to later.
type outlet struct {
	stream io.Writer
	closed atomic.Bool
	// turn is full during a write.
	turn chan struct{}
}

// newOutlet drops the output for a nil stream.
func newOutlet(stream io.Writer) *outlet {
	return &outlet{stream: cmp.Or(stream, io.Discard), turn: make(chan struct{}, 1)}
}

func (o *outlet) Write(p []byte) (int, error) {
	o.turn <- struct{}{}
	defer func() { <-o.turn }()
	if o.closed.Load() {
		return 0, io.ErrClosedPipe
	}
	return o.stream.Write(p)
}

// close lets a write that is under way end, unless it is stuck, as on a pipe that nobody reads.
func (o *outlet) close() {
	o.closed.Store(true)
	select {
	case o.turn <- struct{}{}:
		<-o.turn
	case <-time.After(50 * time.Millisecond):
	}
}
