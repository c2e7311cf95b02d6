package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/cmd/cli"
)

// Work that is done again for each part of an input allocates again, so memory shows it where a clock cannot be trusted.
func TestMemoryGrowsWithTheInput(t *testing.T) {
	for _, s := range hardShapes {
		t.Run(s.title, func(t *testing.T) {
			small, large := s.files(s.large/8), s.files(s.large/2)
			allocated(t, s, small) // for what is made once in a process
			growth := float64(allocated(t, s, large)) / float64(allocated(t, s, small))
			if ofInput := float64(large.size()) / float64(small.size()); growth > 1.4*ofInput {
				t.Errorf("%s allocates %.1f times as much for an input %.1f times as large", s.command, growth, ofInput)
			}
		})
	}
}

// allocated runs a shape's command, checks what it prints, and returns the bytes that it took.
func allocated(t *testing.T, s shape, input files) uint64 {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range input {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	code := cli.Run(t.Context(), strings.Fields(s.command), cli.Streams{Out: &out, Err: &out, Env: []string{"HOME=" + t.TempDir()}})
	runtime.ReadMemStats(&after)
	if code == 1 || !strings.Contains(strings.Join(strings.Fields(out.String()), " "), s.shows) {
		t.Fatalf("exit %d, and no %q in:\n%.2000s", code, s.shows, &out)
	}
	if strings.Contains(out.String(), "CANARY") {
		t.Fatalf("a secret is printed in:\n%.2000s", &out)
	}
	return after.TotalAlloc - before.TotalAlloc
}
