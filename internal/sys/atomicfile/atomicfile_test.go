//go:build unix

package atomicfile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/tfstrata/tfstrata/internal/sys/atomicfile"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// wantOnly checks a file, and that the folder has no more than n entries.
func wantOnly(t *testing.T, n int, path, want string) {
	t.Helper()
	content, readErr := os.ReadFile(path)
	info, statErr := os.Lstat(path)
	entries, listErr := os.ReadDir(".")
	must(t, readErr, statErr, listErr)
	if got := fmt.Sprintf("%s %s", info.Mode(), content); got != want || len(entries) != n {
		t.Errorf("%s is %q among %v; want %q among %d", path, got, entries, want, n)
	}
}

func TestWriteReplacesThroughALinkAndKeepsTheMode(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, atomicfile.Write("file", []byte("old"), 0o600), os.Symlink("file", "link"))
	reader, err := os.Open("file")
	must(t, err, atomicfile.Write("link", []byte("new"), 0o644))
	defer reader.Close()
	wantOnly(t, 2, "file", "-rw------- new")
	if seen, _ := io.ReadAll(reader); string(seen) != "old" {
		t.Errorf("an earlier reader sees %q", seen)
	}
}

func TestWriteAddsToAnOpenStream(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("log", []byte("earlier "), 0o600))
	log, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err, atomicfile.Write(fmt.Sprint("/dev/fd/", log.Fd()), []byte("report"), 0o644), log.Close())
	wantOnly(t, 1, "log", "-rw------- earlier report")
}
