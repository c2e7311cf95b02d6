package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// estate is a git repository of plain stacks or Terragrunt units, with one cloud.
type estate struct {
	*tftest.Stack
	t   *testing.T
	bin tftest.Binary
}

func newEstate(t *testing.T, bin tftest.Binary, files map[string]string) estate {
	t.Helper()
	tftest.Program(t, "terragrunt")
	e := estate{tftest.NewStack(t, bin, files), t, bin}
	e.Write(".gitignore", ".terraform\n.terragrunt-cache\n.terragrunt-stack\n.state\n*.tfstate*\n")
	commitAll(t, e.Dir, e.Env)
	return e
}

// try runs the binary in a stack, or Terragrunt in a unit, and returns all that it printed.
func (e estate) try(stack string, args ...string) (string, error) {
	program, dir := e.bin.Path, filepath.Join(e.Dir, stack)
	if units, _ := filepath.Glob(filepath.Join(dir, "terragrunt*.hcl")); units != nil {
		program = tftest.Program(e.t, "terragrunt")
	}
	cmd := exec.CommandContext(e.t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(slices.Clip(e.Env), "TG_TF_PATH="+e.bin.Path, "TG_NON_INTERACTIVE=true", "TG_NO_COLOR=true", "TF_CLI_ARGS=-no-color")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (e estate) run(stack string, args ...string) {
	e.t.Helper()
	if out, err := e.try(stack, args...); err != nil {
		e.t.Fatalf("%s in %s: %v\n%s", args[0], stack, err, out)
	}
}

func (e estate) apply(stacks ...string) {
	e.t.Helper()
	for _, stack := range stacks {
		e.run(stack, "init", "-input=false")
		e.run(stack, "apply", "-auto-approve", "-input=false")
	}
}

// replace edits a file, which must hold the old text.
func (e estate) replace(name, old, replacement string) {
	e.t.Helper()
	text := fileText(e.t, filepath.Join(e.Dir, name))
	if !strings.Contains(text, old) {
		e.t.Fatalf("%s lacks %q", name, old)
	}
	e.Write(name, strings.ReplaceAll(text, old, replacement))
}

// ask runs a command on a folder of the repository, and checks that it left every byte and time there as it was.
func (e estate) ask(command, target string, args ...string) outcome {
	e.t.Helper()
	scratch, before := e.t.TempDir(), tftest.StampTree(e.t, e.Dir)
	run := within(e.Dir, execute(e.t, append(slices.Clip(e.Env), "TMPDIR="+scratch), "", append([]string{command, filepath.Join(e.Dir, target)}, args...)...))
	wantEqual(e.t, "the repository after "+command, tftest.StampTree(e.t, e.Dir), before)
	wantEqual(e.t, "entries in the scratch folder, itself included", len(tftest.HashTree(e.t, scratch)), 1)
	if all := run.stdout + run.stderr; strings.Contains(all, scratch) || strings.Contains(all, "cache-tfstrata") {
		e.t.Errorf("%s names the scratch copy:\n%s", command, all)
	}
	return run
}

func (e estate) json(command, target string, args ...string) outcome {
	e.t.Helper()
	return e.ask(command, target, append(args, "--format", "json")...)
}

// within spells what a run printed as if it had been started in a folder.
func within(dir string, run outcome) outcome {
	prefix := filepath.ToSlash(dir) + "/"
	run.stdout, run.stderr = strings.ReplaceAll(run.stdout, prefix, ""), strings.ReplaceAll(run.stderr, prefix, "")
	return run
}

// stackNamed returns one of a report's stacks.
func (o outcome) stackNamed(name string) *report.Stack {
	o.t.Helper()
	stacks := o.report().Stacks
	at := slices.IndexFunc(stacks, func(s *report.Stack) bool { return s.Name == name })
	if at < 0 {
		o.t.Fatalf("the report has no stack %s:\n%s", name, o.stdout)
	}
	return stacks[at]
}

// findingsAt returns "severity rule address file:line" for the findings of some rules.
func findingsAt(s *report.Stack, rules ...string) (lines []string) {
	for _, f := range s.Findings {
		if slices.Contains(rules, f.Rule) {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Address, " ", f.Position)))
		}
	}
	return lines
}

// readLines returns "stack output file:line" for each read, with ? for a stack that is not known and * for no one output.
func readLines(s *report.Stack) (lines []string) {
	for _, r := range s.Reads {
		line := fmt.Sprint(cmp.Or(r.Stack, "?"), " ", cmp.Or(r.Output, "*"), " ", r.Position)
		if r.Optional {
			line += " optional"
		}
		lines = append(lines, line)
	}
	return lines
}
