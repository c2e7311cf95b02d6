package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// delayFirstCollection lets the heap reach about 72 MB before the first garbage
// collection, and then returns to the usual pace. Nearly all that is allocated
// while a large state is read stays alive, so the early collections free nothing
// and cost a fifth of the run.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(1800) // the first goal is 4 MB for each 100
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
