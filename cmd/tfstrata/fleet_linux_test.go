package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

func TestOneBadStackHidesNoOther(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	hung, _ := hangingStack(t, bin, "")
	backend := tftest.NewHTTPBackend(t)
	locked := tftest.NewStack(t, bin, map[string]string{"main.tf": backend.Block() + tftest.Providers + block("locked", "size = 1")})
	locked.Env, locked.Cloud = hung.Env, hung.Cloud
	locked.Apply()
	locked.Edit("locked", func(o map[string]any) { o["size"] = 2 })
	backend.SetLock("another-run")
	root := folderOf(t, map[string]string{"broken/main.tf": "resource {"})
	succeed(t, os.Rename(hung.Dir, filepath.Join(root, "hung")))
	succeed(t, os.Rename(locked.Dir, filepath.Join(root, "locked")))

	run := execute(t, hung.Env, "", "drift", root, "--recursive", "--timeout", "30s", "--format", "json").exits(1)
	run.complains("broken: ", "main.tf:1", "hung: ", "timed out")
	var statuses []report.Status
	for _, stack := range run.report().Stacks {
		statuses = append(statuses, stack.Status)
	}
	wantEqual(t, "statuses", statuses, []report.Status{report.StatusIncomplete, report.StatusIncomplete, report.StatusWarning})
	wantEqual(t, "processes", processesWith(hung.Cloud), nil)
	wantEqual(t, "the other run's lock", backend.Locked(), true)
}

// Saved plans make a run so short that most of it is spent on the history.
func TestKilledRunsLeaveAWholeHistory(t *testing.T) {
	t.Parallel()
	plan, err := os.ReadFile("../../fixtures/demo/capture/plan.json")
	succeed(t, err)
	files := map[string]string{}
	for _, name := range strings.Split("abcdefghijklmnopqrst", "") {
		files[name+".json"] = string(plan)
	}
	root := folderOf(t, files)
	targets, _ := filepath.Glob(root + "/*.json")
	args := append([]string{"drift", "--history", root + "/history", "--format", "json"}, targets...)
	started := time.Now()
	first := offline(t, args...).exits(2).stack().Findings[0].History.Since
	length := time.Since(started)

	rng := rand.New(rand.NewPCG(6, 6))
	for range 12 {
		cmd := exec.Command("tfstrata", args...)
		succeed(t, cmd.Start())
		time.Sleep(time.Duration(rng.Float64() * 1.2 * float64(length)))
		_, _ = cmd.Process.Kill(), cmd.Wait() // it may have finished
		for _, stack := range offline(t, append(args, "--new-only")...).exits(0).report().Stacks {
			wantEqual(t, "since", stack.Findings[0].History.Since, first)
		}
	}

	other := flock.New(root + "/history/drift/run.lock")
	succeed(t, other.Lock())
	defer other.Close()
	offline(t, append(args, "--timeout", "200ms")...).exits(1).complains("another run still holds")
}
