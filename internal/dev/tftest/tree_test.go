package tftest_test

import (
	"errors"
	"maps"
	"os"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func TestHashTreeSeesEveryKindOfChange(t *testing.T) {
	t.Chdir(t.TempDir())
	steps := []struct {
		name   string
		change func() error
	}{
		{"new file", func() error { return os.WriteFile("file", []byte("a"), 0o644) }},
		{"content", func() error { return os.WriteFile("file", []byte("b"), 0o644) }},
		{"mode", func() error { return os.Chmod("file", 0o400) }},
		{"empty folder", func() error { return os.Mkdir("folder", 0o755) }},
		{"link", func() error { return os.Symlink("folder", "link") }},
		{"link target", func() error { return errors.Join(os.Remove("link"), os.Symlink("nowhere", "link")) }},
	}
	for _, step := range steps {
		before := tftest.HashTree(t, ".")
		if !maps.Equal(before, tftest.HashTree(t, ".")) {
			t.Fatalf("before %s: two readings of one tree differ", step.name)
		}
		if err := step.change(); err != nil {
			t.Fatal(err)
		}
		if maps.Equal(before, tftest.HashTree(t, ".")) {
			t.Errorf("%s went unnoticed", step.name)
		}
	}
}
