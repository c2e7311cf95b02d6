//go:build linux

package main

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/dev/forgetest"
)

// followsDrift has a scheduled job, which wants an exit code, take a stack from clean to drifted and back.
func followsDrift(p *project, forge *forgetest.Server, job func(code int)) {
	p.t.Helper()
	tick := func(code int, writes ...string) {
		p.t.Helper()
		forge.Clock.After(time.Hour)
		job(code)
		wantEqual(p.t, "writes", forge.Writes(), writes)
	}
	tick(0)
	p.describe("outside")
	tick(2, "open 1")
	wantHolds(p.t, forge.Issues[0].Title+forge.Issues[0].Body, "stack", "fixture_object.web")
	tick(0) // the history was kept, so the finding is not new
	p.describe("code")
	tick(0, "close 1")
}

func (p *project) addMovedBlock() {
	p.Write("moved.tf", "moved {\n  from = fixture_object.web\n  to = fixture_object.renamed\n}\n")
	p.commit()
}

// inRepository gives the jobs a forge's variables. A job has its token only as github.token.
func (g githubProject) inRepository(env []string) {
	g.runner.Env = slices.Concat(g.Env, env, []string{"GITHUB_TOKEN="})
	g.runner.Contexts["github.token"], g.runner.Contexts["github.repository"] = forgetest.Token, envValue(env, "GITHUB_REPOSITORY")
}

func TestRecipesForDriftOnGitHub(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"drift.yml", "drift-shards.yml"} {
		t.Run(name, func(t *testing.T) {
			g, forge, hook := newGitHubProject(t), forgetest.GitHub(t), newReceiver(t)
			g.inRepository(forge.Env())
			g.runner.Contexts["secrets.DRIFT_WEBHOOK"] = hook.url
			followsDrift(g.project, forge, func(code int) {
				wantHolds(t, g.ends(fileText(t, recipes+name), code != 0, fmt.Sprint(code)).Summary, "tfstrata drift")
			})
			wantEqual(t, "alerts", hook.take(), []string{"1 new finding", "1 resolved"})

			// The history of a job that fails is kept too, or this alert would come again.
			g.Write("broken.tf", "resource {")
			g.commit()
			for range 2 {
				g.ends(fileText(t, recipes+name), true, "1")
			}
			wantEqual(t, "alerts", hook.take(), []string{"1 stack started failing"})
			g.wantBuilds(1)
		})
	}
}

func TestRecipeForAPullRequest(t *testing.T) {
	g, forge, recipe := newGitHubProject(t), forgetest.GitHub(t), fileText(t, recipes+"check.yml")
	g.inRepository(forge.PullRequestEnv())
	g.rename()

	const head = "github.event.pull_request.head.repo.full_name"
	g.runner.Contexts[head] = "someone/fork"
	started := t.TempDir() + "/started"
	g.runner.Programs["terraform"] = shimmed(t, g.bin, "touch "+started).Path
	wantHolds(t, g.ends(recipe, true, "2").Summary, "from = fixture_object.web")
	if _, err := os.Stat(started); err == nil || len(forge.Writes()) > 0 {
		t.Error("the code of a fork was run, or its job commented")
	}

	g.runner.Contexts[head] = g.runner.Contexts["github.repository"]
	g.ends(recipe, true, "2")
	wantEqual(t, "writes", forge.Writes(), []string{"comment 1"})
	wantHolds(t, forge.Comments[0].Body, "from = fixture_object.web")
	g.addMovedBlock()
	forge.Clock.After(time.Hour)
	g.ends(recipe, false, "0")
	wantEqual(t, "writes", forge.Writes(), []string{"edit comment 1"})

	forge.ReadOnly, forge.Comments = true, nil
	forge.Clock.After(time.Hour)
	wantHolds(t, g.ends(recipe, true, "1").Summary, "tfstrata check failed")
}
