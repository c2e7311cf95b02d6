package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/dev/forgetest"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// liveRepository is a repository with one applied stack, in the folder "stack".
func liveRepository(t *testing.T, code string) (tftest.Binary, *tftest.Stack) {
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + code})
	succeed(t, os.Mkdir(filepath.Join(s.Dir, "..", ".git"), 0o755))
	s.Apply()
	return bin, s
}

// Each forge has a busy repository that fails in between, and a quiet one that gets the same reports through merge.
func TestIssueFollowsALiveStack(t *testing.T) {
	t.Parallel()
	code := block("web", `description = "in-the-code"`, `password = "CANARY-first"`)
	bin, s := liveRepository(t, code)
	s.Write("../.tfstrata.hcl", "version = 1\nstack \"stack\" {\n  labels = [\"drift\"]\n  assignees = [\"ana\"]\n}\n")
	type site struct {
		busy, quiet *ciJob
		history     string
	}
	var sites []site
	var jobs []*ciJob
	for _, start := range []func(testing.TB) *forgetest.Server{forgetest.GitHub, forgetest.GitLab} {
		busy := newJob(t, start(t))
		for i := range 300 {
			busy.AddIssue(forgetest.Post{Author: []string{busy.Account, "ana"}[i%4/3], Title: "Other", Closed: i%2 == 0, IsPullRequest: i%50 == 0})
		}
		busy.Inject("GET /issues", 1, forgetest.UsedUp(90*time.Second))
		busy.Inject("POST /issues", 1, forgetest.RetryAfter(30*time.Second))
		busy.Inject("POST /issues", 1, forgetest.LostReply)
		busy.Inject(map[string]string{"GitHub": http.MethodPatch, "GitLab": http.MethodPut}[busy.Name]+" /301", 1, forgetest.Status(http.StatusBadGateway, ""))
		quiet := newJob(t, start(t))
		sites, jobs = append(sites, site{busy.set(s.Env...), quiet, t.TempDir()}), append(jobs, busy, quiet)
	}
	step := func(exit int, write string, says ...string) {
		t.Helper()
		for _, at := range sites {
			saved := filepath.Join(at.history, "report.json")
			at.busy.run("drift", s.Dir, "--binary", bin.Path, "--history", at.history, "--format", "json", "-o", saved, "--publish", "issues").exits(exit).complains(says...)
			at.quiet.run("merge", saved, "--config", filepath.Join(s.Dir, "../.tfstrata.hcl"), "--publish", "issues").exits(exit).complains(says...)
			for j, number := range map[*ciJob]string{at.busy: " 301", at.quiet: " 1"} {
				if write == "" {
					j.wrote()
				} else {
					j.wrote(write + number)
				}
			}
		}
	}
	bodies := func(check func(testing.TB, string, ...string), parts ...string) {
		t.Helper()
		for _, j := range jobs {
			check(t, j.Issues[len(j.Issues)-1].Body, parts...)
		}
	}
	describe := func(text string) { s.Edit("web", func(o map[string]any) { o["description"] = text }) }

	step(0, "", "no issue was opened, changed or closed")
	describe("by-hand")
	step(2, "open", "opened the issue of stack: http://127.0.0.1")
	bodies(wantHolds, "1 warning in `stack`", "`fixture_object.web`", "Fix: ", "tfstrata drift stack\n")
	bodies(wantLacks, "by-hand", "in-the-code", s.Dir)
	step(2, "", "the issue of stack is up to date")
	s.Write("main.tf", "broken {")
	step(1, "", "left the issue of stack as it is, as the stack's check did not finish")
	s.Write("main.tf", tftest.Providers+code)
	describe("in-the-code")
	step(0, "close", "closed the issue of stack")
	bodies(wantHolds, "Resolved", "`fixture_object.web`")
	describe("by-hand-again")
	step(2, "reopen", "reopened the issue of stack")
	bodies(wantLacks, "Resolved")
	for _, j := range jobs {
		issue := j.Issues[len(j.Issues)-1]
		wantEqual(t, "issue", fmt.Sprint(issue.Title, issue.Labels, issue.Assignees), "tfstrata drift: stack[drift] [ana]")
	}
}

func TestOnlyAFullLiveCheckClosesAnIssue(t *testing.T) {
	j := onGitHub(t)
	code := block("web", `description = "in-the-code"`)
	bin, s := liveRepository(t, code)
	j.set(s.Env...)
	run := func(command, target string, flags ...string) outcome {
		return j.run(append([]string{command, target, "--binary", bin.Path, "--publish", "issues"}, flags...)...)
	}
	bundle, plan, saved := filepath.Join(s.Dir, "..", "clean.zip"), filepath.Join(t.TempDir(), "plan.json"), filepath.Join(t.TempDir(), "audit.json")
	j.run("capture", s.Dir, "--binary", bin.Path, "--output", bundle).exits(0)
	s.Run("plan", "-out", plan)
	succeed(t, os.WriteFile(plan, []byte(s.Run("show", "-json", plan)), 0o644))
	s.Edit("web", func(o map[string]any) { o["description"] = "by-hand" })
	run("audit", s.Dir, "--format", "json", "--output", saved).exits(0)
	j.wrote("open 1")
	j.run("merge", saved, "--publish", "issues").exits(0).complains("is up to date")

	run("audit", s.Dir, "--code-only").exits(0).complains("saved files or the code alone")
	run("audit", s.Dir, "--offline").exits(0).complains("saved files or the code alone")
	run("audit", s.Dir, "--plan", plan).exits(0).complains("saved files or the code alone")
	run("audit", bundle).exits(0).complains("saved files or the code alone")
	run("audit", s.Dir, "--timeout", "1ns").exits(1)
	run("state", s.Dir).exits(0)
	var stop context.CancelFunc
	j.ctx, stop = context.WithCancel(t.Context())
	stop()
	run("audit", s.Dir).exits(1).complains("nothing was published, as the run was stopped")
	j.wrote()

	// Settling drift with ignore_changes adds a gap where only a plan gives the value. It has no bearing on the issue.
	j.ctx = t.Context()
	s.Write("main.tf", tftest.Providers+block("web", `description = "in-the-code"`, "size = length(uuid()) * 0", "lifecycle { ignore_changes = [description, size] }"))
	run("audit", s.Dir).exits(0).shows("whether reality matches the code")
	j.wrote("close 1")
}

func TestAFailedDeliveryKeepsTheReportAndTheHistory(t *testing.T) {
	j, history := onGitHub(t), t.TempDir()
	j.ReadOnly = true
	failed := j.run(awsDrift("--history", history, "--new-only", "--format", "json", "--publish", "issues")...)
	failed.exits(1).complains("nothing was published for fixtures/aws", "403", "permissions: issues: write")
	wantEqual(t, "the report is complete", failed.report().Complete(), true)

	// The findings were reported, so they are not new. They have no issue yet, so they get one.
	j.ReadOnly = false
	j.run(awsDrift("--history", history, "--new-only", "--publish", "issues")...).exits(0)
	j.wrote("open 1")
	j.run(awsDrift("--publish", "issues", "--fail-on", "never")...).exits(0)
	j.wrote()
}

func TestTheTokenIsWithheldWhereAProviderReturnsIt(t *testing.T) {
	j := onGitHub(t)
	plan := strings.ReplaceAll(fileText(t, awsFolder+"/captured/plan-normal.json"), `"Owner":"`, `"Owner":"`+forgetest.Token)
	path := filepath.Join(folderOf(t, map[string]string{"plan.json": plan}), "plan.json")
	j.set(j.PullRequestEnv()...).run("drift", path, "--publish", "comment,issues", "--values", "redacted").exits(2)
	j.wrote("comment 1", "open 1")
	wantHolds(t, plan, forgetest.Token)
	wantHolds(t, j.Issues[0].Body, "`tags[\"Owner\"]`: `changed (sensitive)`")
}

const awsFolder = "../../fixtures/aws"

func awsDrift(flags ...string) []string {
	return append([]string{"drift", awsFolder, "--offline", "--plan", awsFolder + "/captured/plan-normal.json", "--schema", awsFolder + "/captured/schema.json"}, flags...)
}
