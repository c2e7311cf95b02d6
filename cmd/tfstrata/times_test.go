package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
)

// inYear runs a command line at the start of a year, and asks for JSON unless it has a format.
func inYear(t *testing.T, year int, args ...string) outcome {
	t.Helper()
	if !slices.Contains(args, "--format") && args[0] != "capture" {
		args = append(args, "--format", "json")
	}
	epoch := fmt.Sprint("SOURCE_DATE_EPOCH=", time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).Unix())
	return execute(t, []string{"PATH=" + t.TempDir(), "TFSTRATA_CACHE_DIR=" + t.TempDir(), epoch}, "", args...)
}

// evidenceTimes returns "side piece source year" for each piece.
func evidenceTimes(s *report.Stack) string {
	var all []string
	for _, piece := range s.EvidenceTimes {
		all = append(all, strings.TrimSpace(fmt.Sprint(piece.Side, " ", piece.Piece, " ", piece.Source, " ", piece.At.Year())))
	}
	return strings.ReplaceAll(strings.Join(all, ", "), "saved 1", "undated")
}

// planOf copies the AWS stack's plan, with another timestamp field.
func planOf(t *testing.T, field string) string {
	plan := regexp.MustCompile(`"timestamp":"[^"]*"`).ReplaceAllString(fileText(t, awsFixture+"/captured/plan-normal.json"), field)
	return filepath.Join(folderOf(t, map[string]string{"plan.json": plan}), "plan.json")
}

func TestEveryReportHasItsOwnTimeAndThatOfItsEvidence(t *testing.T) {
	t.Parallel()
	const planAge = "the plan is 2 years old (3 March 2027, 10:00 UTC)"
	old, undated := planOf(t, `"timestamp":"2027-03-03T10:00:00Z"`), planOf(t, `"other":""`)
	state := awsFixture + "/captured/state-before-refresh.tfstate"
	stack := folderOf(t, map[string]string{"main.tf": `resource "aws_vpc" "a" {}`, "terraform.tfstate": withSecret(1)})
	work := t.TempDir()
	inYear(t, 2028, "capture", awsFixture, "--offline", "--state", state, "--plan", old, "--output", work+"/saved").exits(0)
	inYear(t, 2028, "capture", stack, "--offline", "--output", work+"/own").exits(0)
	inYear(t, 2029, "state", stack, "--shard", "1/1", "--output", work+"/shard.json").exits(0)

	for _, c := range []struct {
		args       []string
		times, age string
	}{
		{[]string{"state", stack}, "state live 2030, code live 2030", ""},
		{[]string{"state", state}, "state undated", ""},
		{[]string{"state", stack, "--state", state}, "state undated, code live 2030", ""},
		{[]string{"order", old}, "plan saved 2027", planAge},
		{[]string{"lock", awsFixture + "/.terraform.lock.hcl"}, "lock file undated", ""},
		{[]string{"drift", undated}, "plan undated", ""},
		{[]string{"check", awsFixture, "--offline", "--plan", old}, "plan saved 2027, code live 2030", planAge},
		{[]string{"audit", awsFixture, "--offline", "--plan", old}, "plan saved 2027, lock file live 2030, code live 2030", planAge},
		{[]string{"audit", work + "/saved"}, "plan saved 2027, state undated, lock file bundle 2028, code bundle 2028", planAge},
		{[]string{"state", work + "/own"}, "state bundle 2028, code bundle 2028", "the bundle is 2 years old (1 January 2028, 00:00 UTC)"},
		{[]string{"diff", work + "/own", stack}, "older state bundle 2028, newer state live 2030", ""},
		{[]string{"timeline", state, work + "/own"}, "older state undated, newer state bundle 2028", "the bundle is 2 years old (1 January 2028, 00:00 UTC)"},
		{[]string{"merge", work + "/shard.json"}, "state live 2029, code live 2029", "the evidence is 12 months old (1 January 2029, 00:00 UTC)"},
	} {
		r := inYear(t, 2030, c.args...).report()
		wantEqual(t, fmt.Sprint(c.args), evidenceTimes(r.Stacks[0]), c.times)
		inYear(t, 2030, append(c.args, "--format", "html")...).shows("1 January 2030")
		for _, format := range []string{"table", "markdown"} {
			page := inYear(t, 2030, append(c.args, "--format", format)...).shows(c.age).stdout
			wantEqual(t, fmt.Sprint(c.args, " has an age in ", format), strings.Contains(page, " old ("), c.age != "")
		}
	}
}

func TestJSONHasNoTimeOfTheRunUnlessItIsTimed(t *testing.T) {
	t.Parallel()
	stack := folderOf(t, map[string]string{"main.tf": `resource "aws_vpc" "a" {}`, "terraform.tfstate": withSecret(1)})
	run := offline(t, "state", stack, "--json").exits(0)
	if today := time.Now().UTC().Format(time.DateOnly); strings.Contains(run.stdout, today) {
		t.Errorf("two runs would differ:\n%s", run.stdout)
	}
	offline(t, "state", stack, "--format", "html").shows("gathered in this run")
	offline(t, "merge", folderOf(t, map[string]string{"r.json": run.stdout})+"/r.json", "--format", "html").shows("gathered by the run that saved this report")
	wantEqual(t, "an audit is undated", offline(t, "audit", stack, "--offline", "--json").stack().EvidenceTimes[0].At.IsZero(), false)
}

func TestWhatAnEarlierReleaseStoredIsNotDatedAnew(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"drift", storedV1 + "bundle.zip"}, {"merge", storedV1 + "report.json"}} {
		inYear(t, 2040, append(args, "--format", "table")...).shows("years old")
	}
}

func TestAStoredVersionHasTheTimeOfItsWrite(t *testing.T) {
	t.Parallel()
	eachService(t, func(t *testing.T, s *stored) {
		s.write(withSecret(1), withSecret(2))
		timeline := s.timeline().exits(0).report()
		first := steps(timeline.Stacks[0])[0]
		written, err := time.Parse(time.RFC3339, first.Time)
		succeed(t, err)
		wantEqual(t, "a timeline", timeline.Stacks[0].EvidenceTimes, []report.EvidenceTime{
			{Piece: "state", Side: "older", Source: report.SavedEvidence, At: written},
			{Piece: "state", Side: "newer", Source: report.LiveEvidence},
		})
		version := s.json("state", "--state", s.url+"?version="+first.VersionID).exits(0).stack()
		wantEqual(t, "a version", version.EvidenceTimes[0], report.EvidenceTime{Piece: "state", Source: report.SavedEvidence, At: written})
		wantEqual(t, "the current state", s.json("state", "--state", s.url).exits(0).stack().EvidenceTimes[0].Source, report.LiveEvidence)
	}, "s3", "gcs", "azurerm", "hcp")
}

func TestAStackIsHeadedByItsFolder(t *testing.T) {
	files := map[string]string{"repo/.git/HEAD": ""}
	for _, dir := range []string{"repo", "repo/envs/prod", "a/shop", "b/shop"} {
		files[dir+"/main.tf"], files[dir+"/terraform.tfstate"], files[dir+"/sub/README"] = `resource "aws_vpc" "a" {}`, withSecret(1), ""
	}
	root := filepath.ToSlash(folderOf(t, files))
	names := func(dir string, args ...string) (all []string) {
		t.Chdir(filepath.Join(root, dir))
		r := inYear(t, 2030, args...).report()
		r.Conclude()
		for _, s := range r.Stacks {
			all = append(all, s.Name+" is "+s.DisplayName())
		}
		return all
	}
	wantEqual(t, "in a repository", names("repo/envs/prod", "state"), []string{". is envs/prod"})
	wantEqual(t, "with a slash", names("repo/envs/prod", "order", "./"), []string{". is envs/prod"})
	wantEqual(t, "from below", names("repo/envs/prod/sub", "state", ".."), []string{".. is envs/prod"})
	wantEqual(t, "a repository's root", names("repo", "state"), []string{". is repo"})
	wantEqual(t, "a name that says enough", names("repo/envs", "state", "prod"), []string{"prod is prod"})
	wantEqual(t, "an absolute path", names(".", "state", root+"/a/shop"), []string{root + "/a/shop is shop"})
	wantEqual(t, "a diff", names("a/shop", "diff", "terraform.tfstate", "."), []string{"terraform.tfstate → . is terraform.tfstate → shop"})
	wantEqual(t, "a timeline", names("a/shop", "timeline", "."), []string{". is shop"})
	wantEqual(t, "folders of one name", names("a/shop", "state", ".", root+"/b/shop"), []string{". is .", root + "/b/shop is " + root + "/b/shop"})

	t.Chdir(root + "/a/shop")
	inYear(t, 2030, "capture", "--offline", "--output", root+"/bundle").exits(0)
	inYear(t, 2030, "state", "--shard", "1/1", "--output", root+"/shard.json").exits(0)
	wantEqual(t, "a bundle", names("b", "state", "../bundle"), []string{". is shop"})
	wantEqual(t, "a shard", names("b", "merge", "../shard.json"), []string{". is shop"})
}
