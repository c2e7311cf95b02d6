//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/actiontest"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

const recipes = "../../docs/recipes/"

// project is a git repository with one applied stack, in the folder "stack". Its state is
// kept elsewhere and it is not initialised, as in a job's clone.
type project struct {
	*tftest.Stack
	t      *testing.T
	origin string
	bin    tftest.Binary
	// builds is a file with a line for each build of tfstrata.
	builds string
}

func newProject(t *testing.T) *project {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{
		"backend.tf":    tftest.Providers + fmt.Sprintf("terraform {\n  backend \"local\" { path = %q }\n}\n", filepath.Join(t.TempDir(), "state")),
		"main.tf":       block("web", `description = "code"`, `password = "CANARY-password"`),
		"../.gitignore": ".terraform\n",
	})
	s.Env = append(s.Env, "GORACE=atexit_sleep_ms=0")
	s.Apply()
	p := &project{Stack: s, t: t, origin: filepath.Dir(s.Dir), bin: bin, builds: filepath.Join(folderOf(t, map[string]string{"builds": ""}), "builds")}
	p.commit()
	return p
}

func (p *project) git(args ...string) string {
	return strings.TrimSpace(runIn(p.t, p.origin, slices.Concat(p.Env, committer), "git", args...))
}

func (p *project) commit() { commitAll(p.t, p.origin, p.Env) }

func (p *project) describe(text string) {
	p.Edit("web", func(o map[string]any) { o["description"] = text })
}

// rename commits a change that would destroy the object, and returns the commit before it.
func (p *project) rename() (base string) {
	base = p.git("rev-parse", "HEAD")
	p.Write("main.tf", named("renamed", "web", `description = "code"`, `password = "CANARY-password"`))
	p.commit()
	return base
}

func thisBuild(t *testing.T) string {
	program, err := exec.LookPath("tfstrata")
	succeed(t, err)
	return program
}

// quickGo returns a go that installs this build, where the real one would compile for minutes.
// The tests with the tag install use the real one.
func (p *project) quickGo() string {
	return shimmed(p.t, tftest.Binary{Name: "go", Path: "true"}, fmt.Sprintf(`
if [ "$1" = list ]; then %[1]q --version | cut -d ' ' -f 3 && exit; fi
target=$GOBIN/tfstrata
for word; do [ "$before" != -o ] || target=$word; before=$word; done
mkdir -p "$(dirname "$target")" && ln -s %[1]q "$target" && echo "$*" >>%[2]q || exit`, thisBuild(p.t), p.builds)).Path
}

func (p *project) wantBuilds(count int) {
	p.t.Helper()
	wantEqual(p.t, "builds of tfstrata", strings.Count(fileText(p.t, p.builds), "\n"), count)
}

// githubProject is a project with a runner.
type githubProject struct {
	*project
	runner *actiontest.Runner
}

func newGitHubProject(t *testing.T) githubProject {
	p, runner := newProject(t), actiontest.New(t)
	action, err := filepath.Abs("../..")
	succeed(t, err)
	runner.Action, runner.Origin, runner.Env = action, p.origin, p.Env
	runner.Programs["go"], runner.Programs["terraform"] = p.quickGo(), p.bin.Path
	runner.Contexts["github.token"] = "CANARY-token"
	return githubProject{p, runner}
}

// jobs runs a workflow, none of whose jobs may show a secret.
func (g githubProject) jobs(workflow string) []actiontest.Result {
	g.t.Helper()
	results := g.runner.Run(workflow)
	for _, result := range results {
		if strings.Contains(result.Log+result.Summary+fmt.Sprint(result.Outputs), "CANARY") {
			g.t.Errorf("a job showed a secret: %+v", result)
		}
	}
	return results
}

// ends runs a workflow, and wants its last job to fail or not, with the action's exit-code.
func (g githubProject) ends(workflow string, failed bool, code string) actiontest.Result {
	g.t.Helper()
	results := g.jobs(workflow)
	last := results[len(results)-1]
	if last.Failed != failed || last.Outputs["exit-code"] != code {
		g.t.Fatalf("failed is %t and exit-code %q, want %t and %q:\n%s", last.Failed, last.Outputs["exit-code"], failed, code, last.Log)
	}
	return last
}
