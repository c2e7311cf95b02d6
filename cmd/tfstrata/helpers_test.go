package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/cmd/cli"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// outcome is what a run of tfstrata left.
type outcome struct {
	t              testing.TB
	code           int
	stdout, stderr string
}

// execute runs a command line in this process, with just the given environment.
// Every fake secret in the tests starts with CANARY, and none may be printed.
func execute(t testing.TB, env []string, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	code := cli.Run(t.Context(), args, cli.Streams{In: strings.NewReader(stdin), Out: &stdout, Err: &stderr, Env: append([]string{}, env...)})
	if all := stdout.String() + stderr.String(); strings.Contains(all, "CANARY") && !slices.Contains(args, "--reveal") {
		t.Errorf("tfstrata %s printed a secret:\n%s", strings.Join(args, " "), all)
	}
	return outcome{t, code, stdout.String(), stderr.String()}
}

// offline runs a command line with no Terraform to be found.
func offline(t testing.TB, args ...string) outcome {
	t.Helper()
	return execute(t, []string{"PATH=" + t.TempDir(), "TFSTRATA_CACHE_DIR=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true"}, "", args...)
}

// live runs a command on a stack with its binary, and asks for JSON.
func live(t testing.TB, bin tftest.Binary, s *tftest.Stack, command string, args ...string) outcome {
	t.Helper()
	run := execute(t, s.Env, "", append([]string{command, s.Dir, "--binary", bin.Path, "--format", "json"}, args...)...)
	if command == "check" {
		recordCheck(t, bin, s, args, run)
	}
	return run
}

// exits checks the exit code.
func (o outcome) exits(want int) outcome {
	o.t.Helper()
	if o.code != want {
		o.t.Fatalf("exit %d, want %d\nstderr:\n%s\nstdout:\n%s", o.code, want, o.stderr, o.stdout)
	}
	return o
}

// complains checks that stderr holds each of the texts.
func (o outcome) complains(texts ...string) outcome {
	o.t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.stderr, text) {
			o.t.Errorf("stderr lacks %q:\n%s", text, o.stderr)
		}
	}
	return o
}

// shows checks that stdout holds each of the texts, however it is wrapped.
func (o outcome) shows(texts ...string) outcome {
	o.t.Helper()
	unwrapped := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, text := range texts {
		if !strings.Contains(unwrapped(o.stdout), unwrapped(text)) {
			o.t.Errorf("stdout lacks %q:\n%s", text, o.stdout)
		}
	}
	return o
}

// failsOnce checks for exit 1, one message with the texts, and a report that owns up.
func (o outcome) failsOnce(texts ...string) *report.Stack {
	o.t.Helper()
	s := o.exits(1).complains(texts...).stack()
	if messageCount(o.stderr) != 1 || s.Complete || s.Status != report.StatusIncomplete {
		o.t.Errorf("status %s; want it incomplete, with one message:\n%s", s.Status, o.stderr)
	}
	return s
}

// report decodes the JSON on stdout.
func (o outcome) report() *report.Report {
	o.t.Helper()
	var r report.Report
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil || len(r.Stacks) == 0 {
		o.t.Fatalf("stdout is no report (%v):\n%s\nstderr:\n%s", err, o.stdout, o.stderr)
	}
	return &r
}

// stack returns the first stack of the report.
func (o outcome) stack() *report.Stack {
	o.t.Helper()
	return o.report().Stacks[0]
}

// verdicts returns "address path class next_apply" for each drift entry.
func verdicts(s *report.Stack) []string {
	var lines []string
	for _, entry := range s.Drift {
		lines = append(lines, strings.Join([]string{entry.Address, entry.Path, entry.Class, entry.NextApply}, " "))
	}
	return lines
}

// findingsOf returns the findings of one rule.
func findingsOf(s *report.Stack, rule string) []report.Finding {
	return slices.DeleteFunc(slices.Clone(s.Findings), func(f report.Finding) bool { return f.Rule != rule })
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
