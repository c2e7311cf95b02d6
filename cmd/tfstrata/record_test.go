package main

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

var record = flag.Bool("record", false, "rewrite the scenarios in fixtures/check from the live runs of check")

const scenarioFolder = "../../fixtures/check"

var testFolder = regexp.MustCompile(regexp.QuoteMeta(os.TempDir()) + `/Test\w+`)

// scenario is the recording of one test, with a step for each run of check.
type scenario struct {
	archive txtar.Archive
	steps   int
	// files are those of the last step. A step holds only the ones that differ.
	files map[string]string
}

// scenarios holds a *scenario for each test that is being recorded.
var scenarios sync.Map

// recordCheck adds a run of check to its test's scenario: the evidence, as capture
// saves it, and what the live run found. fixtures/check/README.md has the format.
func recordCheck(t testing.TB, bin tftest.Binary, s *tftest.Stack, flags []string, run outcome) {
	name, isTofuTwin := strings.CutSuffix(strings.TrimSuffix(strings.TrimPrefix(t.Name(), "Test"), "/terraform"), "/tofu")
	// A run with the code alone has no evidence to record.
	if !*record || isTofuTwin || slices.Contains(flags, "--code-only") {
		return
	}
	stored, _ := scenarios.LoadOrStore(name, &scenario{})
	sc := stored.(*scenario)
	sc.steps++
	add := func(file, text string) {
		text = testFolder.ReplaceAllString(text, "/test")
		sc.archive.Files = append(sc.archive.Files, txtar.File{Name: fmt.Sprint(sc.steps, "/", file), Data: []byte(text)})
	}

	files := capturedFiles(t, bin, s, flags)
	found := execute(t, nil, run.stdout, "merge", "-", "--jq", ".stacks[0] | {status, not_checked, moves, with_moves, findings, destroy}").stdout
	names := slices.Sorted(maps.Keys(files))
	add("run", fmt.Sprintf("flags: %s\nexit: %d\nfiles: %s\n", strings.Join(flags, " "), run.code, strings.Join(names, " ")))
	add("want.json", found)
	for _, file := range names {
		if last, held := sc.files[file]; !held || last != files[file] {
			add(file, files[file])
		}
	}
	sc.files = files
	succeed(t, os.WriteFile(filepath.Join(scenarioFolder, strings.ReplaceAll(name, "/", "-")+".txtar"), txtar.Format(&sc.archive), 0o644))
}

// capturedFiles returns the files of a bundle that check reads.
func capturedFiles(t testing.TB, bin tftest.Binary, s *tftest.Stack, flags []string) map[string]string {
	dir := filepath.Join(t.TempDir(), "bundle")
	request := capture.Request{
		Target: s.Dir, Offline: slices.Contains(flags, "--offline") || slices.Contains(flags, "--offline=true"),
		Driver: terraform.Options{Binary: bin.Path, Env: s.Env},
		Needs:  analysis.Needs(pass.Question{Topics: pass.Refactor}),
	}
	if at := slices.Index(flags, "--base"); at >= 0 {
		request.Needs.Base = flags[at+1]
	}
	g := capture.New(request)
	g.KeepFiles()
	f := facts.New(g.Stack, g.Secrets)
	g.Propose = func() string { return analysis.ProposedBlocks(f) }
	g.Gather(t.Context(), f.Lacks)
	_, err := g.Save(dir, "")
	succeed(t, err)
	files := map[string]string{}
	succeed(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "manifest.") {
			files[name] = fileText(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}
