package jq

import (
	"context"
	"errors"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// mostGrowth is the memory that an expression may take beyond a few copies of its input.
	mostGrowth = 1 << 30
	// deepest and mostElements bound a result. Its parts may be shared, so it can be far larger in print than in memory.
	deepest      = 10_000
	mostElements = 100_000_000

	watchInterval = 10 * time.Millisecond
)

// ErrTooLarge ends an expression that recurses or builds without end.
var ErrTooLarge = errors.New("the expression builds too much (the limits are 1 GiB of memory beyond its input, and 10,000 levels " +
	"or 100 million elements in a result): look for a recursion or a range that does not end")

// watched is a context that ends with [ErrTooLarge] if the heap outgrows the limit during one run, since gojq has no limit of its own.
type watched struct {
	context.Context
	// edges counts the starts and the ends of runs, so it is odd during one.
	edges atomic.Int64
}

// Watch returns a context for many runs in turn, which spares each a watch of its own on the memory.
func Watch(ctx context.Context) (_ context.Context, done func()) { return watch(ctx) }

func watch(ctx context.Context) (_ *watched, done func()) {
	if w, isWatched := ctx.(*watched); isWatched {
		return w, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	w := &watched{Context: ctx}
	go func() {
		var run int64
		var limit uint64
		for ; ctx.Err() == nil; time.Sleep(watchInterval) {
			switch now := w.edges.Load(); {
			case now%2 == 0:
			case now != run:
				// An expression may fairly copy its input, and the collector lets as much garbage lie as there is data.
				run, limit = now, 4*heapSize()+mostGrowth
			case heapSize() > limit:
				cancel(ErrTooLarge)
			}
		}
	}()
	return w, func() { cancel(nil) }
}

func heapSize() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// fits reports whether a value has no more levels than given, nor more elements than are left.
func fits(value any, levels int, elements *int) bool {
	*elements--
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			if levels == 0 || !fits(element, levels-1, elements) {
				return false
			}
		}
	case map[string]any:
		for _, member := range value {
			if levels == 0 || !fits(member, levels-1, elements) {
				return false
			}
		}
	}
	return *elements >= 0
}
