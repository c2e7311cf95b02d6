package lockfile_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/lockfile"
)

const platform = runtime.GOOS + "_" + runtime.GOARCH

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lockedProvider returns the only provider in the lock file that init wrote.
func lockedProvider(t *testing.T, s *tftest.Stack) lockfile.Provider {
	t.Helper()
	src, err := os.ReadFile(filepath.Join(s.Dir, ".terraform.lock.hcl"))
	must(t, err)
	file, err := lockfile.Parse(".terraform.lock.hcl", src)
	must(t, err)
	if len(file.Providers) != 1 {
		t.Fatalf("got providers %v, want one", file.Providers)
	}
	return file.Providers[0]
}

func TestHashDirMatchesInit(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers})
		s.Run("init")
		p := lockedProvider(t, s)
		installed := filepath.Join(s.Dir, ".terraform", "providers", p.Address, p.Version, platform)
		check := func(what string, want bool) {
			got, err := lockfile.HashDir(installed)
			if err != nil || slices.Contains(p.Hashes, got) != want {
				t.Errorf("%s: HashDir = %s, %v; init wrote %v", what, got, err, p.Hashes)
			}
		}
		check("link to the mirror", true)
		copied := s.CopyProvider()
		check("copy", true)
		must(t, os.WriteFile(filepath.Join(copied, "extra"), nil, 0o644))
		check("altered copy", false)
	})
}

func TestHashZipMatchesInit(t *testing.T) {
	t.Parallel()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	// AddFS also writes an entry for the folder. Init never starts the program.
	must(t, w.AddFS(fstest.MapFS{
		"terraform-provider-fixture_v1.0.0": {Data: []byte("program"), Mode: 0o755},
		"docs":                              {Mode: fs.ModeDir | 0o755},
		"docs/LICENSE":                      {Data: []byte("terms"), Mode: 0o644},
	}))
	must(t, w.Close())

	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		name := "packed/" + tftest.ProviderAddress + "/terraform-provider-fixture_1.0.0_" + platform + ".zip"
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers, name: archive.String()})
		s.Run("init", "-plugin-dir=packed")
		h1, zh, err := lockfile.HashZip(filepath.Join(s.Dir, name))
		if p := lockedProvider(t, s); err != nil || !slices.Contains(p.Hashes, h1) {
			t.Errorf("HashZip = %s, %v; init wrote %v", h1, err, p.Hashes)
		}
		if want := fmt.Sprintf("zh:%x", sha256.Sum256(archive.Bytes())); string(zh) != want {
			t.Errorf("got %s, want %s", zh, want)
		}
	})
}

func TestHashingRefusesWhatIsNoPackage(t *testing.T) {
	dir := t.TempDir()
	text := filepath.Join(dir, "text")
	must(t, os.WriteFile(text, []byte("text"), 0o644))
	if _, err := lockfile.HashDir(filepath.Join(dir, "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("HashDir of nothing: %v", err)
	}
	if h1, err := lockfile.HashDir(text); err == nil {
		t.Errorf("HashDir of a file = %s", h1)
	}
	if _, _, err := lockfile.HashZip(text); !errors.Is(err, zip.ErrFormat) {
		t.Errorf("HashZip of text: %v", err)
	}
	if h1, _, err := lockfile.HashZip(dir); err == nil {
		t.Errorf("HashZip of a folder = %s", h1)
	}
}

func TestScheme(t *testing.T) {
	for hash, want := range map[lockfile.Hash]string{"h1:a:b": "h1", "zh:": "zh", "h1": "", ":a": ""} {
		if got := hash.Scheme(); got != want {
			t.Errorf("%q has scheme %q, want %q", hash, got, want)
		}
	}
}
