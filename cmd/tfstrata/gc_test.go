package main

import "testing"

func TestGrowthPercent(t *testing.T) {
	for mebibytes, want := range map[int64]int{0: 100, 32: 100, 64: 50, 128: 25, 200: 50, 1000: 90} {
		if got := growthPercent(mebibytes << 20); got != want {
			t.Errorf("a heap of %d MiB may grow by %d%%, want %d%%", mebibytes, got, want)
		}
	}
}
