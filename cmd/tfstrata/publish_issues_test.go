package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/dev/forgetest"
	"github.com/tfstrata/tfstrata/internal/report"
)

const toIssues = "--publish issues"

func TestIssueChangesOnlyWithWhatItReports(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		assessed := func(hours int, addresses ...string) *report.Stack {
			s := drifted("prod", addresses...)
			s.NotChecked = []string{fmt.Sprintf("drift since 2025-06-15 %d:00 UTC: this is the workspace's health assessment, %[1]d hours old", hours)}
			s.Findings = append(s.Findings, report.FindRule("drift-masked").Finding(fmt.Sprint("a.scaled_", hours), report.Position{}, "It is ignored."))
			return s
		}
		j.merge(toIssues, assessed(1, "a.one")).exits(2)
		j.wrote("open 1")
		wantLacks(t, j.Issues[0].Body, "a.scaled")
		j.merge(toIssues, changed(assessed(2, "a.one"), func(s *report.Stack) { s.Name = "../elsewhere/prod" })).exits(2)
		j.wrote()
		j.merge(toIssues, assessed(3, "a.one", "a.two")).exits(2).complains("updated the issue of prod")
		j.merge(toIssues, assessed(4, "a.two")).exits(2)
		j.wrote("edit 1", "edit 1")
		wantLacks(t, j.Issues[0].Body, "a.one")
		j.merge(toIssues, changed(assessed(5, "a.two"), func(s *report.Stack) { s.Findings[0].Accepted = &report.Acceptance{Reason: "Meant."} })).exits(0)
		j.merge(toIssues, assessed(6)).exits(0)
		j.wrote("close 1")
	})
}

func TestARunThatChecksLessClosesNothing(t *testing.T) {
	t.Parallel()
	rule := func(id string) func(*report.Stack) { return func(s *report.Stack) { s.Findings[0].Rule = id } }
	entry := func(d report.Drift) func(*report.Stack) {
		d.Address = "a.one"
		return func(s *report.Stack) { s.Drift = append(s.Drift, d) }
	}
	gap := func(text string) func(*report.Stack) { return func(s *report.Stack) { s.NotChecked = []string{text} } }
	same := func(*report.Stack) {}
	for why, c := range map[string]struct{ first, less, full func(*report.Stack) }{
		"did not finish":         {same, func(s *report.Stack) { s.Errors = []string{"timed out"} }, same},
		"saved files":            {same, func(s *report.Stack) { s.Binary = nil }, same},
		"the plan leaves out":    {same, gap("the objects that the plan leaves out: it was made with -target"), same},
		"objects that the plan":  {gap("the objects that the plan leaves out: it was made with -target"), gap("the objects that the plan leaves out: it was made with -target"), same},
		"at 1 ignored path":      {entry(report.Drift{Absorbed: true}), gap("whether reality matches the code at 1 ignored path: only --deep can"), same},
		"no --history":           {entry(report.Drift{Remembered: true}), same, func(s *report.Stack) { s.Run = &report.Run{} }},
		"no normal plan":         {rule("pending-change"), same, func(s *report.Stack) { s.Pending = []report.Pending{} }},
		"no run can see resolve": {rule("serial-rollback"), same, nil},
	} {
		t.Run(why, func(t *testing.T) {
			j := onGitHub(t)
			j.merge(toIssues, changed(drifted("prod", "a.one"), c.first))
			j.merge(toIssues, changed(drifted("prod"), c.less)).complains("left the issue of prod as it is", why)
			j.wrote("open 1")

			// What it does find is added, once.
			for range 2 {
				j.merge(toIssues, changed(drifted("prod", "a.two"), c.less))
			}
			j.merge(toIssues, changed(drifted("prod", "a.two", "a.three"), c.less))
			j.wrote("edit 1", "edit 1")
			wantHolds(t, j.Issues[0].Body, "a.one", "Found since: 2 warnings", "a.three")
			wantEqual(t, "times that the addition is there", strings.Count(j.Issues[0].Body, "a.two"), 1)
			if c.full != nil {
				j.merge(toIssues, changed(drifted("prod", "a.two"), c.full))
				wantLacks(t, j.Issues[0].Body, "a.one", "Found since")
				j.merge(toIssues, changed(drifted("prod"), c.full)).exits(0)
				j.wrote("edit 1", "close 1")
			}
		})
	}
}

func TestUnmergedCodeClosesNoIssue(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		j.merge(toIssues+" --publish comment", drifted("prod", "a.one")).exits(2).complains("not on a pull or merge request")
		event := filepath.Join(folderOf(t, map[string]string{"push.json": `{"repository":{"default_branch":"main"}}`}), "push.json")
		j.set("GITHUB_EVENT_PATH="+event, "GITHUB_REF=refs/heads/try", "CI_DEFAULT_BRANCH=main", "CI_COMMIT_BRANCH=try")
		j.merge(toIssues, drifted("prod")).exits(0).complains("side branch")
		j.set("CI_COMMIT_BRANCH=").set(j.PullRequestEnv()...).merge("--publish issues,comment", drifted("prod")).exits(0).complains("checked a pull request")
		j.wrote("open 1", "comment 1")
	})
}

func TestThresholdChoosesTheIssues(t *testing.T) {
	j := onGitHub(t)
	j.merge(toIssues+" --fail-on error", drifted("prod", "a.one")).exits(0)
	j.wrote()
	j.merge(toIssues+" --fail-on never", drifted("prod", "a.one")).exits(0)
	j.merge(toIssues+" --fail-on error", drifted("prod", "a.one")).exits(0)
	j.wrote("open 1")
	j.merge(toIssues+" --fail-on error", drifted("prod")).exits(0)
	j.wrote("close 1")
}

func TestJobsLeaveEachOthersIssuesAlone(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		eu := func(s *report.Stack) { s.Workspace = "eu" }
		j.merge(toIssues, drifted("a", "a.one"), drifted("b", "a.one"), changed(drifted("a", "a.one"), eu))
		j.merge(toIssues+" --publish-key nightly", drifted("a", "a.one"))
		j.mergeReport(toIssues, &report.Report{Command: "audit", Stacks: []*report.Stack{drifted("a"), drifted("b")}})
		j.mergeReport(toIssues, &report.Report{Command: "drift", Stacks: []*report.Stack{drifted("c")}, Skipped: []report.Skipped{{Name: "a", Reason: "it is a link"}}})
		j.wrote("open 1", "open 2", "open 3", "open 4")
		wantEqual(t, "titles", []string{j.Issues[1].Title, j.Issues[3].Title}, []string{"tfstrata drift: a (eu)", "tfstrata drift: a [nightly]"})
		wantHolds(t, j.Issues[1].Body, "tfstrata drift a --workspace eu\n")
		j.merge(toIssues, drifted("a"))
		j.wrote("close 1")
	})
}

// taintedState has a warning for `tfstrata state`.
const taintedState = `{"version":4,"terraform_version":"1.9.0","serial":1,"lineage":"%s","resources":[{"mode":"managed","type":"terraform_data","name":"a",
"provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"status":"tainted","schema_version":0,"attributes":{"id":"1"}}]}]}`

// checkout writes a repository whose stacks each have a tainted object and one lineage.
func checkout(t *testing.T, settings string, stacks ...string) string {
	files := map[string]string{".git/HEAD": "", ".tfstrata.hcl": settings}
	for _, name := range stacks {
		files[name+"/main.tf"], files[name+"/terraform.tfstate"] = `resource "terraform_data" "a" {}`, fmt.Sprintf(taintedState, "one")
	}
	return folderOf(t, files)
}

func TestShardsAndMergeShareTheIssues(t *testing.T) {
	j, stacks := onGitHub(t), []string{"envs/a", "envs/b", "envs/c", "envs/d"}
	shards := func(count int) (reports []string) {
		root := checkout(t, "", stacks...)
		for i := range count {
			reports = append(reports, filepath.Join(root, fmt.Sprint(i, ".json")))
			j.run("audit", root, "-R", "--offline", "--shard", fmt.Sprint(i, "/", count), "--format", "json", "-o", reports[i], "--publish", "issues").exits(0)
		}
		return reports
	}
	reports := shards(2)
	j.wrote("open 1", "open 2", "open 3", "open 4")
	shards(3)
	j.wrote()

	// Only merge sees that they share a lineage, so no shard takes that out again.
	j.run(append([]string{"merge", "--publish", "issues"}, reports...)...).exits(0)
	wantEqual(t, "writes", len(j.Writes()), 4)
	j.run(append([]string{"merge", "--publish", "issues"}, shards(3)...)...).exits(0)
	j.run("merge", reports[0], "--publish", "issues").exits(1)
	j.wrote()
	for _, issue := range j.Issues {
		wantHolds(t, issue.Body, "shared-lineage", "tainted-object")
	}
}

func TestAStackIsKnownByItsPathAndBackend(t *testing.T) {
	j := onGitHub(t)
	state := func(target string, flags ...string) outcome {
		return j.run(append([]string{"state", target, "--offline", "--publish", "issues"}, flags...)...).exits(0)
	}
	state(filepath.Join(checkout(t, "", "envs/a"), "envs/a"))
	root := checkout(t, "", "envs/a", "envs/b")
	state(root, "-R")
	j.wrote("open 1", "open 2")
	for i := range 2 {
		state(filepath.Join(root, "envs/a"), "--backend-config", "key=eu", "--backend-config", fmt.Sprint("password=CANARY-", i), "--var", "token=CANARY-var")
	}
	j.wrote("open 3")
	wantHolds(t, j.Issues[2].Body, "--backend-config password=VALUE --var token=VALUE --offline")

	succeed(t, os.RemoveAll(filepath.Join(root, "envs/b")))
	state(root, "-R").complains("envs/b is not in this checkout, so its issue stays open", "/issues/2")
	j.wrote()
}

func TestWhatPeopleDoToAnIssue(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		j.merge(toIssues, drifted("prod", "a.one"))
		issue := j.Issues[0]
		issue.Title, issue.Labels, issue.Assignees = "Ours", []string{"triaged"}, []string{"bo"}
		issue.Body = "I am on it.\r\n\r\n" + strings.ReplaceAll(issue.Body, "\n", "\r\n") + "\r\n```\r\n/close\r\n```"
		j.merge(toIssues, drifted("prod", "a.one"))
		j.wrote("open 1")
		j.merge(toIssues, drifted("prod"))
		j.wrote("close 1")

		issue.Closed = false // to follow it up
		j.merge(toIssues, drifted("prod"))
		j.wrote()
		j.merge(toIssues, drifted("prod", "a.one"))
		issue.Closed, issue.Reason = true, "completed" // too soon
		j.merge(toIssues, drifted("prod", "a.one"))
		j.wrote("edit 1", "reopen 1")
		wantEqual(t, "issue", fmt.Sprint(issue.Title, issue.Labels, issue.Assignees), "Ours[triaged] [bo]")
	})
}

func TestAnIssueThatIsNotPlannedStaysClosedUntilThereIsNews(t *testing.T) {
	j := onGitHub(t)
	dismiss := func() { j.Issues[0].Closed, j.Issues[0].Reason = true, "not_planned" }
	j.merge(toIssues, drifted("prod", "a.one", "a.two"))
	dismiss()
	j.merge(toIssues, drifted("prod", "a.one")).exits(2).complains("closed as not planned")
	j.wrote("open 1")
	j.merge(toIssues, drifted("prod", "a.three"))
	dismiss()
	j.merge(toIssues, drifted("prod"))
	j.merge(toIssues, drifted("prod"))
	j.merge(toIssues, drifted("prod", "a.three"))
	j.wrote("reopen 1", "edit 1", "reopen 1")
}

func TestOwnIssuesAreKnownByMarkerAndAuthor(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		j.merge(toIssues, drifted("prod", "a.one"))
		body := j.Issues[0].Body
		j.Issues = nil
		j.AddIssue(forgetest.Post{Author: "stranger", Title: "Copied", Body: body})
		j.AddIssue(forgetest.Post{Author: j.Account, Title: "A pull request", Body: body, IsPullRequest: true})
		j.AddIssue(forgetest.Post{Author: j.Account, Title: "Quoted", Body: "> " + body})
		j.AddIssue(forgetest.Post{Author: j.Account, Title: "In code", Body: "```\n" + body + "\n```"})
		j.merge(toIssues, changed(drifted("other", "a.one"), func(s *report.Stack) { s.Findings[0].Fix = "Paste:\n" + body }))
		j.merge(toIssues, drifted("prod"))
		j.merge(toIssues, drifted("prod", "a.one"))
		j.wrote("open 1", "open 5", "open 6")

		j.AddIssue(*j.Issues[5])
		j.merge(toIssues, drifted("prod", "a.one")).complains("duplicate")
		wantHolds(t, j.Issues[6].Body, "#6 is the one")
		j.merge(toIssues, drifted("prod"))
		j.merge(toIssues, drifted("prod", "a.one"))
		j.wrote("close 7", "close 6", "reopen 6")

		j.Issues[5].Body = strings.Replace(body, " v1 ", " v2 ", 1)
		j.merge(toIssues, drifted("prod")).exits(1).complains("upgrade tfstrata")
		j.wrote()
	})
}

func TestNewIssuesAreCappedWorstFirst(t *testing.T) {
	j := onGitHub(t)
	fleet := []*report.Stack{
		drifted("a", "a.one"), drifted("b", "a.one", "a.two"), drifted("c", "a.one"),
		changed(drifted("d", "a.one"), func(s *report.Stack) { s.Findings[0].Severity = report.Error }),
	}
	j.merge(toIssues+" --max-new-issues 2", fleet...).exits(2).complains("--max-new-issues 2 leaves 2 stacks for a later run: a, c")
	j.wrote("open 1", "open 2")
	wantEqual(t, "titles", j.Issues[0].Title+", "+j.Issues[1].Title, "tfstrata drift: d, tfstrata drift: b")
	j.merge(toIssues+" --max-new-issues 2", fleet...).exits(2)
	j.wrote("open 3", "open 4")
}

func TestTheLogOfAQuietFleetIsShort(t *testing.T) {
	j := onGitHub(t)
	var fleet []*report.Stack
	for i := range 120 {
		fleet = append(fleet, drifted(fmt.Sprint("s", i), "a.one"))
	}
	j.merge(toIssues+" --max-new-issues 0", fleet...)
	wantEqual(t, "writes", len(j.Writes()), 120)
	quiet := j.merge(toIssues, fleet...).exits(2).complains("115 more issues are up to date")
	wantEqual(t, "lines", strings.Count(quiet.stderr, "\n"), 6)
	j.wrote()
}

// The line is one that version 1 of the marker wrote, and every later release must find and read it.
func TestAnIssueOfTheFirstReleaseIsStillKnown(t *testing.T) {
	j := onGitHub(t)
	j.AddIssue(forgetest.Post{Author: j.Account, Title: "tfstrata drift: shop", Body: "<!-- tfstrata b2edb4943f426b26 v1 eyJjb21tYW5kIjoiZHJpZnQiLCJzdGFjayI6InNob3AiLCJjb250ZW50IjoiMDhi" +
		"ZGIyYmYyNGJkMzA1YSIsInRocmVzaG9sZCI6Indhcm5pbmciLCJmaW5kaW5ncyI6eyIiOlsiN2QwYTUwMDMiLCI3NzVkY2JmNyIsIjk3NDJkYTJhIiwiNmVkMmEwZmMiXX0sImhhZCI6WyJsaXZlIl0sInN0YWNrcyI6MX0= -->\n\nDrift."})
	j.merge(toIssues, changed(drifted("shop"), func(s *report.Stack) { s.Binary = nil })).complains("saved files")
	j.merge(toIssues, drifted("shop")).exits(0)
	j.wrote("close 1")
}

func TestLabelsAndAssignees(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		root := checkout(t, "")
		j.set("GITHUB_WORKSPACE="+root, "CI_PROJECT_DIR="+root)
		publish := func(name, settings string) outcome {
			path := filepath.Join(root, ".tfstrata.hcl")
			succeed(t, os.WriteFile(path, []byte(settings), 0o644))
			return j.merge(toIssues+" --config "+path, drifted(name, "a.one"))
		}
		routing := func(number int) string { return fmt.Sprint(j.Issues[number-1].Labels, j.Issues[number-1].Assignees) }
		const both = "stack \"**\" {\nlabels = [\"drift\"]\nassignees = [\"bo\"]\n}\nstack \"envs/*\" {\nlabels = [\"env:${workspace}\"]\nassignees = [\"@ana\"]\n}\n"
		publish("envs/a", both).exits(2)
		wantEqual(t, "routing", routing(1), "[drift env:default] [ana]")

		// What a person took off stays off, and what the settings gain is added.
		j.Issues[0].Labels, j.Issues[0].Assignees = []string{"triaged"}, []string{"bo"}
		publish("envs/a", both)
		j.wrote("open 1")
		j.Members = append(j.Members, "cy")
		publish("envs/a", both+"stack \"envs/a\" {\nlabels = [\"urgent\"]\nassignees = [\"cy\"]\n}\n")
		j.wrote("edit 1")
		wantEqual(t, "routing", routing(1), "[triaged urgent] [bo cy]")

		const gone = "stack \"**\" {\nlabels = [\"drift\"]\nassignees = [\"left\"]\n}\n"
		publish("b", gone).exits(2).complains("did not get the assignee left")
		publish("b", gone).exits(2)
		wantEqual(t, "routing", routing(2), "[drift] []")
		j.DropsRouting = true
		publish("c", both).exits(2).complains(`did not get the label "drift", the assignee bo`)
		j.wrote("open 2", "open 3")

		publish("d", "stack \"**\" {\nlabels = [\"a,b\"]\n}").exits(1).complains(".tfstrata.hcl:2: a label is empty or has a comma")
		publish("d", "stack \"**\" {\nassignees = [\"@acme/ops\"]\n}").exits(1).complains("not to a team")
	})
}

func TestALabelThatGitHubRefusesCostsNoAssignee(t *testing.T) {
	j := onGitHub(t)
	root := checkout(t, "stack \"a\" {\nlabels = [\""+strings.Repeat("x", 51)+"\"]\nassignees = [\"ana\"]\n}\n", "a")
	j.run("state", filepath.Join(root, "a"), "--publish", "issues").exits(0).complains("did not get the label")
	wantEqual(t, "assignees", j.Issues[0].Assignees, []string{"ana"})
}

func TestAnOlderReportNeitherClosesNorReopens(t *testing.T) {
	j := onGitHub(t)
	at := func(hour int64, findings ...report.Finding) *report.Stack {
		s := report.NewStack("envs/prod")
		s.Findings, s.Run = append(s.Findings, findings...), &report.Run{StartedAt: time.Unix(3600*hour, 0).UTC(), Attempts: 1}
		s.Conclude()
		return s
	}
	drifted := report.Finding{Rule: "drift-unmasked", Severity: report.Warning, Address: "a.b", Path: "size"}
	j.merge("--publish issues", at(2, drifted)).exits(2)
	j.wrote("open 1")
	j.merge("--publish issues", at(1)).exits(0).complains("this report is older")
	j.wrote()
	j.merge("--publish issues", at(3)).exits(0)
	j.wrote("close 1")
	j.merge("--publish issues", at(2, drifted)).exits(2)
	j.wrote()
}
