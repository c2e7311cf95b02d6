package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// firstCollectionAt is how much memory the runtime may take before it collects.
	firstCollectionAt = 84 << 20
	// Between two collections the heap may grow by all that it keeps beyond
	// firstKept, and by leastRoom in any case.
	firstKept = 100 << 20
	leastRoom = 32 << 20
)

// delayFirstCollection paces the garbage collector, unless the user does. Nearly
// all that is allocated while a large state is read stays alive. So the early
// collections would free nothing and cost a fifth of the run, and the heap need not
// double on account of it before each later one.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	// A percentage would multiply whatever the packages' init happens to have left.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollectionAt)
	afterNextCollection(pace)
}

func pace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(int64(live[0].Value.Uint64())))
	debug.SetMemoryLimit(math.MaxInt64)
	afterNextCollection(pace)
}

func afterNextCollection(run func()) {
	runtime.AddCleanup(new([64]byte), func(run func()) { run() }, run)
}

// growthPercent is at most Go's usual 100.
func growthPercent(live int64) int {
	return int(100 * max(leastRoom, live-firstKept) / max(live, leastRoom))
}
