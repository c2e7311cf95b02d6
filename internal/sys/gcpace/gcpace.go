// Package gcpace paces the garbage collector for a program that keeps most of what
// it reads. Go lets the heap double between two collections, which is wasted on the
// part of it that stays to the end. Nothing here has any effect until [Start].
package gcpace

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// firstCollectionAt is how much memory the runtime may take before it collects.
	// Earlier collections would free nothing, and cost a fifth of reading a large input.
	firstCollectionAt = 84 << 20
	// leastRoom and ampleRoom bound the growth between two collections, but for a huge heap.
	leastRoom = 24 << 20
	ampleRoom = 100 << 20
)

// held is the sum of what the owners that are alive have told of.
var held atomic.Int64

// Holder returns a function that tells of more bytes which stay alive as long as owner does.
func Holder[T any](owner *T) (hold func(bytes int)) {
	own := new(atomic.Int64)
	runtime.AddCleanup(owner, func(own *atomic.Int64) { held.Add(-own.Load()) }, own)
	return func(bytes int) {
		own.Add(int64(bytes))
		held.Add(int64(bytes))
	}
}

// Start takes over the collector's settings for the whole process.
func Start() {
	// A percentage would multiply whatever the packages' init happens to have left.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollectionAt)
	paceAfterNextCollection()
}

func paceAfterNextCollection() {
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(growthPercent(int64(live[0].Value.Uint64()), held.Load()))
		debug.SetMemoryLimit(math.MaxInt64)
		paceAfterNextCollection()
	}, struct{}{})
}

// growthPercent is at most Go's usual 100. It is at least 15, so that collecting stays linear in what is allocated.
func growthPercent(live, held int64) int {
	room := min(max(leastRoom, live-held), max(ampleRoom, live/2))
	return max(15, int(100*room/max(live, room)))
}
