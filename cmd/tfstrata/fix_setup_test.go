package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// fixable is an applied stack, in the folder "stack" of a git repository.
type fixable struct {
	*tftest.Stack
	t   *testing.T
	bin tftest.Binary
	// varFiles are the flags that name them, in Terraform's spelling.
	varFiles []string
}

func newFixable(t *testing.T, bin tftest.Binary, files map[string]string, varFiles ...string) fixable {
	t.Helper()
	s := fixable{Stack: tftest.NewStack(t, bin, files), t: t, bin: bin}
	for _, name := range varFiles {
		s.varFiles = append(s.varFiles, "-var-file="+filepath.Join(s.Dir, name))
	}
	s.Write("../.gitignore", ".terraform\n*.tfstate*\n")
	s.Run("init", "-input=false")
	s.Run(append([]string{"apply", "-auto-approve", "-input=false"}, s.varFiles...)...)
	commitAll(t, s.root(), s.Env)
	return s
}

func (s fixable) root() string { return filepath.Dir(s.Dir) }

// ask runs fix, and checks that the repository and the objects keep every byte.
func (s fixable) ask(args ...string) outcome {
	s.t.Helper()
	before := []map[string]string{tftest.HashTree(s.t, s.root()), tftest.HashTree(s.t, s.Cloud)}
	for _, flag := range s.varFiles {
		args = append(args, "-"+flag)
	}
	run := execute(s.t, s.Env, "", append([]string{"fix", s.Dir, "--binary", s.bin.Path}, args...)...)
	wantEqual(s.t, "files after fix", []map[string]string{tftest.HashTree(s.t, s.root()), tftest.HashTree(s.t, s.Cloud)}, before)
	return run
}

func (s fixable) fix(args ...string) *report.Fix {
	s.t.Helper()
	return s.ask(append(args, "--format", "json")...).fix()
}

// fix decodes the account on stdout, and checks the exit code against it.
func (o outcome) fix() *report.Fix {
	o.t.Helper()
	var fix report.Fix
	if err := json.Unmarshal([]byte(o.stdout), &fix); err != nil {
		o.t.Fatalf("stdout is no account (%v):\n%s\nstderr:\n%s", err, o.stdout, o.stderr)
	}
	o.exits(2 * min(len(fix.Left()), 1))
	return &fix
}

func (s fixable) applyPatch(patch string) {
	s.t.Helper()
	gitApply(s.t, s.root(), s.Env, patch)
}

func gitApply(t *testing.T, root string, env []string, patch string) {
	t.Helper()
	if patch != "" {
		runIn(t, root, env, "git", "apply", "--whitespace=nowarn", filepath.Join(folderOf(t, map[string]string{"fix.patch": patch}), "fix.patch"))
	}
}

// shell runs a printed apply as a user would, who answers yes.
func (s fixable) shell(command string) {
	s.t.Helper()
	path := "PATH=" + filepath.Dir(s.bin.Path) + string(os.PathListSeparator) + envValue(s.Env, "PATH")
	runIn(s.t, ".", append(slices.Clip(s.Env), path, "TF_CLI_ARGS_apply=-auto-approve"), "sh", "-c", command)
}

// planned returns what the binary's own plan changes. An object that is created or destroyed has the path "".
func (s fixable) planned() (places []report.Place) {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "plan")
	s.Run(append([]string{"plan", "-input=false", "-out", file}, s.varFiles...)...)
	var plan tfjson.Plan
	succeed(s.t, json.Unmarshal([]byte(s.Run("show", "-json", file)), &plan))
	for _, resource := range plan.ResourceChanges {
		change := resource.Change
		if change.Before == nil || change.After == nil {
			places = append(places, report.Place{Address: resource.Address})
			continue
		}
		for _, delta := range (value.Differ{}).Diff(nil, change.Before, change.After, nil) {
			if delta.Meaning == value.Changed && !value.Flagged(change.AfterUnknown, delta.Path) {
				places = append(places, report.Place{Address: resource.Address, Path: delta.Path.String()})
			}
		}
	}
	return places
}

// accountOf returns "address path: reason" for each entry that is left, and "address path" for the others.
func accountOf(fix *report.Fix) (lines []string) {
	for _, entry := range fix.Entries {
		lines = append(lines, strings.TrimSuffix(strings.TrimSpace(entry.Address+" "+entry.Path)+": "+entry.Why, ": "))
	}
	return lines
}
