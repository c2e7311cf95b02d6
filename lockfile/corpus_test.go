package lockfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/lockfile"
)

// TestCorpus checks public lock files against the figures in their manifest.
func TestCorpus(t *testing.T) {
	corpus := os.Getenv("TFSTRATA_CORPUS")
	if corpus == "" {
		t.Skip("TFSTRATA_CORPUS is not set")
	}
	manifest, err := os.ReadFile(filepath.Join(corpus, "MANIFEST.tsv"))
	must(t, err)
	lines := strings.Split(strings.TrimSpace(string(manifest)), "\n")
	header, checked := strings.Split(lines[0], "\t"), 0
	for _, line := range lines[1:] {
		column := func(name string) string { return strings.Split(line, "\t")[slices.Index(header, name)] }
		if column("kind") != "lock" {
			continue
		}
		checked++
		src, err := os.ReadFile(filepath.Join(corpus, column("file")))
		must(t, err)
		file, err := lockfile.Parse(column("file"), src)
		switch valid := column("valid") == "yes"; {
		case valid != (err == nil):
			t.Errorf("%s: got error %v, want valid: %s", column("file"), err, column("valid"))
		case !valid:
			t.Log(err)
		case figures(file) != column("providers")+"/"+column("hashes"):
			t.Errorf("%s: got %s providers/hashes, want %s/%s", column("file"), figures(file), column("providers"), column("hashes"))
		}
	}
	if checked == 0 {
		t.Error("the manifest lists no lock file")
	}
}

func figures(file *lockfile.File) string {
	hashes := 0
	for _, p := range file.Providers {
		hashes += len(p.Hashes)
	}
	return fmt.Sprintf("%d/%d", len(file.Providers), hashes)
}
