package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tfstrata/tfstrata/cmd/cli"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// silentPipe puts a named pipe at a path. Whoever opens it waits until the test is over.
func silentPipe(t *testing.T, path string) string {
	t.Helper()
	_ = os.Remove(path) // there may be nothing
	succeed(t, syscall.Mkfifo(path, 0o600))
	t.Cleanup(func() {
		if pipe, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
			pipe.Close()
		}
	})
	return path
}

func TestTheTimeoutEndsEveryCommandAtEveryStage(t *testing.T) {
	t.Parallel()
	const endless = "last(repeat(1))"
	dir := stackWith(t, nil)
	state, pipe := filepath.Join(dir, "terraform.tfstate"), silentPipe(t, filepath.Join(t.TempDir(), "pipe"))
	runs := map[string]chan outcome{}
	for _, args := range [][]string{
		{"audit", pipe}, {"state", pipe}, {"order", pipe}, {"lock", pipe}, {"check", dir, "--offline", "--var-file", pipe}, {"drift", "--offline", dir, "--plan", pipe},
		{"fix", "--adopt", "--offline", dir, "--plan", pipe}, {"diff", state, pipe}, {"timeline", state, pipe}, {"merge", pipe}, {"query", ".", pipe},
		{"capture", pipe, "--output", filepath.Join(dir, "bundle")}, {"audit", state, "--config", pipe},
		{"query", endless, state}, {"query", endless, "--recursive", "--offline", dir}, {"state", state, "--jq", endless}, {"state", state, "--fail-if", endless},
		{"diff", state, state, "--jq", endless}, {"state", state, "--output", silentPipe(t, pipe+"2")},
	} {
		ended := make(chan outcome, 1)
		runs[strings.Join(args, " ")] = ended
		go func() { ended <- offline(t, append(args, "--timeout", "100ms")...) }()
	}
	for line, ended := range runs {
		if run := <-ended; run.code != 1 || !strings.Contains(run.stderr, "timed out") {
			t.Errorf("%s: exit %d\n%s", line, run.code, run.stderr)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "bundle")); err == nil {
		t.Error("a bundle was saved")
	}
}

func TestAStackThatTimesOutDoesNotHoldTheOthersBack(t *testing.T) {
	t.Parallel()
	root := stackWith(t, map[string]string{"stuck/main.tf": "", "stuck/terraform.tfstate": noObjects, ".tfstrata.hcl": `stack "stuck" { var_files = ["pipe"] }`})
	silentPipe(t, filepath.Join(root, "stuck", "pipe"))
	r := offline(t, "state", "--recursive", "--offline", root, "--timeout", "1s", "--format", "json").exits(1).complains("stuck: the run timed out").report()
	wantEqual(t, "the workspace that a history knows it by", r.Stacks[1].Workspace, "default")
	wantEqual(t, "complete", []bool{r.Stacks[0].Complete, r.Stacks[1].Complete}, []bool{true, false})
}

// hook is a stream that calls a function when it is written to.
type hook func(text string)

func (h hook) Write(p []byte) (int, error) {
	h(string(p))
	return len(p), nil
}

func TestASignalAfterTheAnalysisLeavesNothingCleanAndNoHistory(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	history := t.TempDir()
	var stdout, stderr strings.Builder
	log := hook(func(text string) {
		stderr.WriteString(text)
		if strings.Contains(text, "(2 of 2)") {
			cancel()
		}
	})
	args := []string{"audit", "--offline", stackWith(t, nil), stackWith(t, nil), "--history", history, "--verbose", "--format", "json"}
	code := cli.Run(ctx, args, cli.Streams{Out: &stdout, Err: log, Env: []string{}})
	run := outcome{t, code, stdout.String(), stderr.String()}.exits(1).complains("interrupted")
	if run.stdout != "" { // on a slow machine there is no time for a report
		wantEqual(t, "status", run.report().Status, report.StatusIncomplete)
	}
	saved, _ := filepath.Glob(filepath.Join(history, "*", "*.json"))
	wantEqual(t, "history files", saved, nil)
}

func TestASignalEndsAReportThatNobodyReads(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	full := hook(func(string) {
		cancel()
		<-t.Context().Done()
	})
	var stderr strings.Builder
	code := cli.Run(ctx, []string{"state", "--offline", stackWith(t, nil)}, cli.Streams{Out: full, Err: &stderr, Env: []string{}})
	outcome{t: t, code: code, stderr: stderr.String()}.exits(1).complains("interrupted")
}

func TestWorkThatIsStuckLeavesNoScratchFolderAndNoProcess(t *testing.T) {
	t.Parallel()
	e := newEstate(t, tftest.Tofu(t), map[string]string{"a/terragrunt.hcl": "", "a/main.tf": `resource "terraform_data" "a" {}`})
	temp, pipe := t.TempDir(), silentPipe(t, filepath.Join(t.TempDir(), "pipe"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var held atomic.Bool
	go func() {
		// Opening a pipe waits for its reader, which comes once Terragrunt has prepared the unit.
		writer, _ := os.OpenFile(pipe, os.O_WRONLY, 0)
		held.Store(processesWith(temp) != nil)
		cancel()
		<-t.Context().Done()
		writer.Close()
	}()
	var stderr strings.Builder
	args := []string{"drift", filepath.Join(e.Dir, "a"), "--binary", e.bin.Path, "--var-file", pipe}
	code := cli.Run(ctx, args, cli.Streams{Err: &stderr, Env: slices.Concat(e.Env, []string{"TMPDIR=" + temp})})
	outcome{t: t, code: code, stderr: stderr.String()}.exits(1).complains("interrupted")
	left, _ := filepath.Glob(filepath.Join(temp, "*"))
	wantEqual(t, "Terragrunt was running", held.Load(), true)
	wantEqual(t, "left over", append(left, processesWith(temp)...), nil)
}
