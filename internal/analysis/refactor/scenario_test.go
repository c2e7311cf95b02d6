package refactor_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/tfstrata/tfstrata/cmd/cli"
	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/capture/bundle"
	"github.com/tfstrata/tfstrata/internal/capture/fit"
)

// TestScenarios replays the live tests of check, with no binary.
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("../../../fixtures/check/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			for i, files := range stepsOf(t, path) {
				t.Run(fmt.Sprint(i+1), func(t *testing.T) { replay(t, files) })
			}
		})
	}
}

// stepsOf returns the files of each step, with those that it takes over from earlier ones.
func stepsOf(t *testing.T, path string) (steps []map[string][]byte) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for _, file := range archive.Files {
		_, name, _ := strings.Cut(file.Name, "/")
		if name == "run" {
			files = maps.Clone(files)
			steps = append(steps, files)
		}
		files[name] = file.Data
	}
	return steps
}

func replay(t *testing.T, files map[string][]byte) {
	run := map[string][]string{}
	for line := range strings.Lines(string(files["run"])) {
		key, words, _ := strings.Cut(line, ":")
		run[key] = strings.Fields(words)
	}
	evidence := map[string][]byte{}
	for _, name := range run["files"] {
		evidence[name] = files[name]
	}
	dir := filepath.Join(t.TempDir(), "bundle")
	if _, err := bundle.Write(dir, bundle.Manifest{Stack: "stack", Workspace: "default"}, evidence); err != nil {
		t.Fatal(err)
	}
	wantFit(t, dir)
	got := check(t, dir, run)
	var want map[string]any
	if err := json.Unmarshal(files["want.json"], &want); err != nil {
		t.Fatal(err)
	}
	for field := range want {
		if diff := cmp.Diff(want[field], got[field]); diff != "" {
			t.Errorf("check %s: %s (-want +got):\n%s", run["flags"], field, diff)
		}
	}
}

// check returns the stack of the JSON report.
func check(t *testing.T, dir string, run map[string][]string) (stack map[string]any) {
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), append([]string{"check", dir, "--jq", ".stacks[0]"}, run["flags"]...), cli.Streams{Out: &stdout, Err: &stderr, Env: []string{}})
	if err := json.Unmarshal(stdout.Bytes(), &stack); err != nil || fmt.Sprint(code) != run["exit"][0] {
		t.Fatalf("exit %d, want %s (%v):\n%s", code, run["exit"], err, &stderr)
	}
	return stack
}

// wantFit checks that a plan would be taken if a user gave it beside the code and the state that it was made from.
func wantFit(t *testing.T, dir string) {
	g := capture.New(capture.Request{Target: dir, Needs: analysis.Needs(pass.Question{Topics: pass.Refactor})})
	g.Gather(t.Context(), nil)
	if doubt, err := fit.Check(g.Stack); err != nil || doubt != "" {
		t.Errorf("the plan does not fit: %v %s", err, doubt)
	}
}
