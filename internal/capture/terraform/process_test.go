//go:build linux

package terraform_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func script(t *testing.T, name, body string) string {
	// A fork while the file is open for writing would make it busy to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return write(t, filepath.Join(t.TempDir(), name), "#!/bin/sh\n"+body+"\n")
}

// wantNoProcess checks that no process has text in its environment.
func wantNoProcess(t *testing.T, text string) {
	t.Helper()
	paths, err := filepath.Glob("/proc/[0-9]*/environ")
	must(t, err)
	for _, path := range paths {
		if environ, _ := os.ReadFile(path); strings.Contains(string(environ), text) {
			t.Errorf("%s is still running", filepath.Dir(path))
		}
	}
}

// whenOpened makes path a pipe that blocks its reader, and calls then once
// there is one.
func whenOpened(t *testing.T, path string, then func()) {
	must(t, syscall.Mkfifo(path, 0o600))
	go func() {
		pipe, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			t.Error(err)
		}
		then()
		<-t.Context().Done()
		pipe.Close()
	}()
}

// hangProvider makes the provider hang as it reads the stack's only object.
func hangProvider(t *testing.T, stack *tftest.Stack, then func()) {
	objects, err := filepath.Glob(filepath.Join(stack.Cloud, "*.json"))
	must(t, err)
	must(t, os.Remove(objects[0]))
	whenOpened(t, objects[0], then)
}

func TestInitialisedStackStartsThreeProcesses(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := applied(t, bin, files{"main.tf": object + `variable "v" { default = "" }`})
		log := filepath.Join(t.TempDir(), "log")
		var steps []string
		opts := options(stack, bin)
		opts.Binary = script(t, "wrapper", fmt.Sprintf("echo \"$@\" >>%q\nexec %q \"$@\"", log, bin.Path))
		opts.Vars, opts.Parallelism = []string{"v=hunter2"}, 3
		opts.Step = func(name string) func() { return func() { steps = append(steps, name) } }
		withSession(t, opts, func(s *terraform.Session) {
			plan(t, s, terraform.RefreshOnly)
			got, _ := s.Binary()
			if tofu := bin.Name == "tofu"; s.Tofu() != tofu || (got.Product == "OpenTofu") != tofu {
				t.Errorf("Binary() = %+v", got)
			}
		})
		var commands []string
		for line := range strings.Lines(read(t, log)) {
			commands = append(commands, strings.Fields(line)[0])
		}
		if got := fmt.Sprint(commands, steps); got != "[version plan show] [Planning (refresh only) Reading the plan]" {
			t.Errorf("commands and steps: %s", got)
		}
		wantText(t, read(t, log), "-lock=false", "-parallelism=3")
		wantNoText(t, read(t, log), "hunter2")
	})
}

func TestCancelFreesTheLockAndEndsTheProvider(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		stack := applied(t, bin, files{"main.tf": backend.Block() + object})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		hangProvider(t, stack, func() {
			if !backend.Locked() {
				t.Error("the plan holds no lock")
			}
			cancel()
		})
		opts := httpOptions(stack, bin)
		opts.Lock = true
		withSession(t, opts, func(s *terraform.Session) {
			result, err := s.Plan(ctx, terraform.RefreshOnly)
			if result != nil || !errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("Plan() = %v, %v", result, err)
			}
			wantNoProcess(t, stack.Cloud)
		})
		if backend.Locked() {
			t.Error("the lock is still held")
		}
	})
}

func TestLocalLockIsRealAndLeavesNoFile(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := applied(t, bin, files{"main.tf": object})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		hangProvider(t, stack, func() {
			defer cancel()
			_, err := stack.Try("plan", "-refresh=false")
			wantText(t, fmt.Sprint(err), "Error acquiring the state lock")
			if found, _ := filepath.Glob(filepath.Join(stack.Dir, ".*.lock.info")); len(found) > 0 {
				t.Errorf("the lock wrote %v", found)
			}
		})
		opts := options(stack, bin)
		opts.Lock = true
		withSession(t, opts, func(s *terraform.Session) {
			if _, err := s.Plan(ctx, terraform.RefreshOnly); !errors.Is(err, context.Canceled) {
				t.Errorf("Plan() = %v", err)
			}
		})
	})
}

func fakeOptions(t *testing.T, body string) terraform.Options {
	dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "stack", "main.tf"), ""))
	return terraform.Options{Dir: dir, Binary: script(t, "fake", body), Env: []string{"PATH=" + os.Getenv("PATH")}}
}

func TestCancelKillsWhatIgnoresSignals(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	started := filepath.Join(t.TempDir(), "started")
	whenOpened(t, started, cancel)
	opts := fakeOptions(t, fmt.Sprintf(`trap '' INT TERM
touch "$TMPDIR/leftover"
setsid env TAG=%[1]q sleep 600 &
env -i TAG=%[1]q sleep 600 &
TAG=%[1]q cat %[1]q`, started))
	withSession(t, opts, func(s *terraform.Session) {
		if err := s.Init(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("Init() = %v", err)
		}
		wantNoProcess(t, started)
	})
}

func TestExpiredContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	withSession(t, fakeOptions(t, "exit 1"), func(s *terraform.Session) {
		err := s.Init(ctx)
		if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
			t.Errorf("Init() = %v", err)
		}
		wantText(t, fmt.Sprint(err), "the run timed out", "--timeout")
		if strings.Contains(fmt.Sprint(err), "version") {
			t.Errorf("the error blames a command that the user did not ask for: %v", err)
		}
	})
}

func TestUnsupportedBinaries(t *testing.T) {
	for body, want := range map[string]string{
		`echo '{"terraform_version": "1.2.9", "terraform_outdated": false}'`: "Terraform 1.2.9, and the oldest supported is 1.3",
		`echo '{"terraform_version": "1.5.0"}'`:                              "OpenTofu 1.5.0, and the oldest supported is 1.6",
		`echo 'Terraform v0.12.31'`:                                          "Terraform 0.12.31, and the oldest",
		`echo hello`:                                                         "does not answer like Terraform",
		`exit 3`:                                                             "does not answer like Terraform",
	} {
		wantText(t, failedPlan(t, fakeOptions(t, body)).Error(), want, "--binary")
	}
}

func TestChoiceOfBinary(t *testing.T) {
	program, tofu := filepath.Dir(script(t, "terraform", "")), filepath.Dir(script(t, "tofu", ""))
	both := program + ":" + tofu
	for _, c := range []struct {
		file, text, path string
		tofu             bool
	}{
		{"main.tf", "", both, false},
		{"main.tf", "", tofu, true},
		{"main.tofu", "", both, true},
		{"main.tofu", "", "", true},
		{lockFile, `provider "registry.opentofu.org/hashicorp/null" {}`, both, true},
		{lockFile, `provider "registry.opentofu.org/hashicorp/null" {}`, program, false},
		{lockFile, `provider "registry.terraform.io/hashicorp/null" {}`, both, false},
		{lockFile, `# This file is maintained automatically by "tofu init".`, both, true},
		{".terraform/providers/registry.opentofu.org/x", "", both, true},
		{"terraform.tfstate", `{"provider": "provider[\"registry.opentofu.org/hashicorp/null\"]"}`, both, true},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, c.file), c.text)
		s, err := terraform.New(terraform.Options{Dir: dir, Env: []string{"PATH=" + c.path}})
		must(t, err)
		if s.Tofu() != c.tofu {
			t.Errorf("%+v: Tofu() = %v", c, s.Tofu())
		}
	}

	// Terraform would ignore .tofu files, and so plan to destroy what they hold.
	dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "stack", "main.tofu"), ""))
	failure := failedPlan(t, terraform.Options{Dir: dir, Env: []string{"PATH=" + program}})
	wantText(t, failure.Error(), "cannot find a program named tofu.", "--offline")
}
