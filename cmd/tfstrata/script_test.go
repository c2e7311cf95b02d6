package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var demoFolder = filepath.Join("..", "..", "fixtures", "demo")

// TestMain puts the program on PATH, for transcripts and for tests that signal it.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tfstrata": main})
}

// Each transcript starts with the demo's changed code in shop, its recorded
// evidence in capture, and no Terraform to be found.
func TestTranscripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: setUpTranscript,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "refuses": scriptRefuses},
	})
}

func setUpTranscript(env *testscript.Env) error {
	program, err := exec.LookPath("tfstrata")
	env.Setenv("PATH", filepath.Dir(program))
	env.Setenv("TFSTRATA_CACHE_DIR", filepath.Join(env.WorkDir, ".cache"))
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	shop := filepath.Join(env.WorkDir, "shop")
	return errors.Join(err,
		os.CopyFS(shop, os.DirFS(demoFolder)),
		os.Rename(filepath.Join(shop, "capture"), filepath.Join(env.WorkDir, "capture")),
		os.Rename(filepath.Join(shop, "next", "storage.tf"), filepath.Join(shop, "storage.tf")),
		os.Remove(filepath.Join(shop, "legacy.tf")),
	)
}

// scriptExits is `exits CODE tfstrata ARG...`. No run may print a secret, nor
// an escape code, as none is on a terminal.
func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE tfstrata ARG...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
	if all := ts.ReadFile("stdout") + ts.ReadFile("stderr"); strings.Contains(all, "CANARY") || strings.Contains(all, "\x1b") {
		ts.Fatalf("the output holds a secret or an escape code")
	}
}

// scriptRefuses is `refuses tfstrata ARG...`: exit 1, with just one message.
func scriptRefuses(ts *testscript.TestScript, negated bool, args []string) {
	scriptExits(ts, negated, append([]string{"1"}, args...))
	if n := messageCount(ts.ReadFile("stderr")); n != 1 {
		ts.Fatalf("%d messages, want 1", n)
	}
}

func messageCount(stderr string) int { return strings.Count("\n"+stderr, "\ntfstrata: ") }
