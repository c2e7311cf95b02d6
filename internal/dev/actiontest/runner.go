// Package actiontest runs GitHub workflows that use this repository's action, as a runner would:
// it evaluates their expressions and has bash run their scripts. The actions of others have
// stand-ins, which reach no network.
package actiontest

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// Runner is a repository on GitHub, with its caches and a machine that is wiped for each job.
type Runner struct {
	// Action is the folder of action.yml.
	Action string
	// Origin is the git repository whose HEAD is checked out.
	Origin string
	// Env is that of every step, as KEY=value.
	Env []string
	// Contexts holds values such as "github.token" and "secrets.NAME".
	Contexts map[string]string
	// Programs holds the paths of go, terraform and tofu, for the actions that set them up.
	Programs map[string]string

	t      *testing.T
	home   string
	runs   int
	caches []cache
}

// New returns a runner with empty caches.
func New(t *testing.T) *Runner {
	return &Runner{t: t, home: t.TempDir(), Contexts: map[string]string{}, Programs: map[string]string{}}
}

// Result is what a job left.
type Result struct {
	Failed       bool
	Log, Summary string
	// Outputs are those of the last use of the action. Their files last until the next job.
	Outputs map[string]string
	// Workspace is the checkout, which lasts as long.
	Workspace string
}

type step struct {
	ID, If, Uses, Run, Shell string
	WorkingDirectory         string `yaml:"working-directory"`
	With, Env                map[string]string
}

type jobDefinition struct {
	If       string
	Env      map[string]string
	Strategy struct{ Matrix map[string][]string }
	Steps    []step
}

// Run runs the jobs of a workflow in the order of its text, and those of a matrix one by one.
func (r *Runner) Run(workflow string) (results []Result) {
	r.t.Helper()
	var parsed struct{ Jobs yaml.Node }
	r.must(yaml.Unmarshal([]byte(workflow), &parsed))
	r.runs++
	artifacts := r.t.TempDir()
	for i := 1; i < len(parsed.Jobs.Content); i += 2 {
		var definition jobDefinition
		r.must(parsed.Jobs.Content[i].Decode(&definition))
		if definition.If != "always()" && slices.ContainsFunc(results, func(earlier Result) bool { return earlier.Failed }) {
			continue
		}
		for _, matrix := range combinations(definition.Strategy.Matrix) {
			results = append(results, r.newJob(artifacts).run(definition, matrix))
		}
	}
	return results
}

func combinations(matrix map[string][]string) []map[string]string {
	all := []map[string]string{{}}
	for name, values := range matrix {
		var longer []map[string]string
		for _, combination := range all {
			for _, value := range values {
				next := maps.Clone(combination)
				next["matrix."+name] = value
				longer = append(longer, next)
			}
		}
		all = longer
	}
	return all
}

func (r *Runner) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *Runner) read(path string) string {
	r.t.Helper()
	text, err := os.ReadFile(path)
	r.must(err)
	return string(text)
}

// call runs a program for a stand-in.
func (r *Runner) call(dir, name string, args ...string) {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), name, args...)
	cmd.Dir, cmd.Env = dir, r.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%s: %v\n%s", strings.Join(cmd.Args, " "), err, out)
	}
}

// copyInto copies what a folder holds, with its modes and links.
func (r *Runner) copyInto(target, source string) {
	r.t.Helper()
	r.must(os.MkdirAll(target, 0o755))
	r.call(target, "cp", "-a", source+string(filepath.Separator)+".", ".")
}
