//go:build linux

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/tfstrata/tfstrata/internal/dev/forgetest"
)

// gitlabJob has the keywords of a job that the recipe uses.
type gitlabJob struct {
	Extends string
	Rules   []struct{ If string }
	Needs   []string
	Cache   struct {
		Key, When string
		Paths     []string
	}
	BeforeScript []string `yaml:"before_script"`
	Script       []string
	Artifacts    struct {
		Paths   []string
		Reports struct{ JUnit string }
	}
}

// gitlabProject is a project with a runner, whose image has the programs in path.
type gitlabProject struct {
	*project
	path, checkout string
	// kept has a folder for each cache, and for each job's artifacts.
	kept string
}

func newGitLabProject(t *testing.T) gitlabProject {
	p, image := newProject(t), t.TempDir()
	succeed(t, os.Symlink(p.bin.Path, image+"/terraform"))
	succeed(t, os.Symlink(p.quickGo(), image+"/go"))
	return gitlabProject{p, image + ":/usr/bin:/bin", filepath.Join(t.TempDir(), "build"), t.TempDir()}
}

// job runs one of the recipe's in a pipeline of a source, in a new shallow clone, after those that it needs.
func (g gitlabProject) job(name, source string, variables []string) (outcome, gitlabJob) {
	t := g.t
	t.Helper()
	var recipe map[string]yaml.Node
	succeed(t, yaml.Unmarshal([]byte(fileText(t, recipes+"gitlab-ci.yml")), &recipe))
	decode := func(name string, into any) { node := recipe[name]; succeed(t, node.Decode(into)) }
	var job gitlabJob
	decode(name, &job)
	if job.Extends != "" {
		decode(job.Extends, &job)
		decode(name, &job)
	}
	if !slices.Contains(job.Rules, struct{ If string }{`$CI_PIPELINE_SOURCE == "` + source + `"`}) {
		t.Fatalf("%s does not run in a pipeline of the source %s", name, source)
	}
	for _, needed := range job.Needs {
		run, _ := g.job(needed, source, variables)
		run.exits(0)
	}

	succeed(t, os.RemoveAll(g.checkout))
	g.git("clone", "--depth", "1", "file://"+g.origin, g.checkout)
	for _, kept := range append(job.Needs, job.Cache.Key) {
		if kept != "" {
			runIn(t, g.kept, nil, "sh", "-c", `mkdir -p "$0" && cp -a "$0/." "$1"`, kept, g.checkout)
		}
	}
	var defaults map[string]string
	decode("variables", &defaults)
	env := slices.Concat(g.Env, []string{"PATH=" + g.path, "GITLAB_CI=true", "CI_PROJECT_DIR=" + g.checkout})
	for name, value := range defaults {
		env = append(env, name+"="+value)
	}
	run := spawn(t, g.checkout, append(env, variables...), "sh", "-ec", strings.Join(slices.Concat(job.BeforeScript, job.Script), "\n"))
	if run.code == 0 || job.Cache.When == "always" {
		g.keep(job.Cache.Key, job.Cache.Paths)
	}
	g.keep(name, job.Artifacts.Paths)
	return run, job
}

func (g gitlabProject) keep(name string, paths []string) {
	for _, path := range paths {
		runIn(g.t, g.checkout, nil, "sh", "-c", `mkdir -p "$0" && { [ ! -e "$1" ] || cp -af --parents "$1" "$0"; }`, filepath.Join(g.kept, name), path)
	}
}

// withRecipeToken moves the forge's token to the variable that the recipe asks for.
func withRecipeToken(env []string) []string {
	return append(env, "GITLAB_TOKEN=", "TFSTRATA_PUBLISH_TOKEN="+forgetest.Token)
}

func TestRecipeForDriftOnGitLab(t *testing.T) {
	g, forge := newGitLabProject(t), forgetest.GitLab(t)
	followsDrift(g.project, forge, func(code int) {
		run, _ := g.job("tfstrata-drift", "schedule", withRecipeToken(forge.Env()))
		run.exits(code)
	})
	wantEqual(t, "changes to the checkout", runIn(t, g.checkout, g.Env, "git", "status", "--porcelain"), "")
	g.wantBuilds(1)
}

func TestRecipeForAMergeRequest(t *testing.T) {
	g, forge := newGitLabProject(t), forgetest.GitLab(t)
	env := append(withRecipeToken(forge.PullRequestEnv()), "CI_MERGE_REQUEST_DIFF_BASE_SHA="+g.rename())
	check := func(code, failures int, writes ...string) outcome {
		t.Helper()
		run, job := g.job("tfstrata-check", "merge_request_event", env)
		run.exits(code)
		wantEqual(t, "JUnit failures", validJUnit(t, fileText(t, filepath.Join(g.checkout, job.Artifacts.Reports.JUnit))).Failures, failures)
		wantEqual(t, "writes", forge.Writes(), writes)
		return run
	}
	check(2, 1, "comment 1").shows("from = fixture_object.web")
	wantHolds(t, forge.Comments[0].Body, "from = fixture_object.web")
	g.addMovedBlock()
	check(0, 0, "edit comment 1")

	forge.ReadOnly, forge.Comments = true, nil
	check(1, 0).complains("403")
}
