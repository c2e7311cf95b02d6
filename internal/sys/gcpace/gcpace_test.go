package gcpace

import (
	"runtime"
	"testing"
)

func TestGrowthPercent(t *testing.T) {
	for _, c := range []struct {
		live, held int64 // in MiB
		want       int
	}{{0, 0, 100}, {20, 150, 100}, {90, 0, 100}, {125, 0, 80}, {1000, 0, 50}, {100, 50, 50}, {120, 150, 20}, {1200, 1500, 15}} {
		if got := growthPercent(c.live<<20, c.held<<20); got != c.want {
			t.Errorf("a heap of %d MiB with %d held may grow by %d%%, want %d%%", c.live, c.held, got, c.want)
		}
	}
}

func TestWhatIsHeldGoesWithItsOwner(t *testing.T) {
	owner := new([64]byte)
	Holder(owner)(1000)
	runtime.GC()
	if got := held.Load(); got != 1000 {
		t.Errorf("%d bytes are held, want 1000", got)
	}
	runtime.KeepAlive(owner)
	for i := 0; i < 1000 && held.Load() != 0; i++ {
		runtime.GC()
	}
	if got := held.Load(); got != 0 {
		t.Errorf("%d bytes are held with no owner", got)
	}
}
