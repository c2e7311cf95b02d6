package progress_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/sys/progress"
)

func TestALogHasALineForEachStepAndFewForACount(t *testing.T) {
	var out strings.Builder
	var clock time.Time
	log := progress.NewLog(&out, "x: ", func() time.Time { return clock })
	for _, step := range [][2]string{{"a1", "Planning"}, {"a2", "Planning"}, {"a2", ""}, {"", "Read 1 of 9"}, {"", "Read 2 of 9"}, {"", "Read 3 of 9"}, {"", "Read 4 of 9"}} {
		clock = clock.Add(2 * time.Second)
		log.Step(step[0], step[1])
	}
	if want := "x: [2.0s] a1: Planning\nx: [4.0s] a2: Planning\nx: [8.0s] Read 1 of 9\nx: [14.0s] Read 4 of 9\n"; out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}
