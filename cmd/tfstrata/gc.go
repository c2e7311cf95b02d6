package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// firstPercent lets the heap reach about 72 MB: the first goal is 4 MB for each 100.
	firstPercent = 1800
	// A heap may grow by leastRoom between two collections, or by leastPercent if that is more.
	leastRoom    = 48 << 20
	leastPercent = 33
)

// delayFirstCollection paces the garbage collector for a run that keeps most of what it
// reads. Early collections would free nothing and cost a fifth of the run, and a large
// heap need not double before the next.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		collectAt(firstPercent)
	}
}

// collectAt sets the growth at which the next collection starts, and sets it anew after that.
func collectAt(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		collectAt(percentFor(live[0].Value.Uint64()))
	}, struct{}{})
}

// percentFor is at most Go's usual 100.
func percentFor(live uint64) int {
	return max(leastPercent, int(100*leastRoom/max(live, leastRoom)))
}
