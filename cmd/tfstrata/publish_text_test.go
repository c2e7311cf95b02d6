package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/tfstrata/tfstrata/internal/report"
)

const toBoth = "--publish issues --publish comment"

func TestValuesAreLeftOutUnlessAskedFor(t *testing.T) {
	j := onGitHub(t)
	j.set(j.PullRequestEnv()...)
	saved := filepath.Join(t.TempDir(), "report.json")
	j.run(awsDrift("--format", "json", "--output", saved)...).exits(2)
	values := []string{"port 22", "sg-456914d11dfd742f7", "0.0.0.0/0"}
	j.run(awsDrift("--publish", "issues,comment")...).exits(2).shows(values...)
	j.wrote("comment 1", "open 1")
	wantLacks(t, j.Issues[0].Body+j.Comments[0].Body, values...)
	wantHolds(t, j.Issues[0].Body, "5 errors and 28 warnings in `fixtures/aws`", "it is open to the internet",
		"tfstrata drift fixtures/aws --plan fixtures/aws/captured/plan-normal.json --schema fixtures/aws/captured/schema.json --offline")

	// The same is published from an analysis that never had the values, and from a report that has them.
	without := j.run(awsDrift("--publish", "issues,comment", "--values", "none")...).exits(2)
	j.run("merge", saved, "--publish", "issues,comment").exits(2).shows(values...)
	j.wrote()
	_, findings, _ := strings.Cut(without.stdout, "\n\n") // the heading of the later run has the evidence's age
	wantLacks(t, j.run("merge", saved, "--values", "none").shows(findings).stdout, values...)

	j.run(awsDrift("--publish", "issues,comment", "--values", "redacted")...).exits(2)
	j.wrote("edit comment 1", "edit 1")
	wantHolds(t, j.Issues[0].Body, values...)
	wantHolds(t, j.Comments[0].Body, values...)
}

func TestValuesInFixesGapsAndEventsAreLeftOut(t *testing.T) {
	j := onGitHub(t)
	s := drifted("prod", "a.one", "a.two")
	s.Findings[1].Rule, s.Findings[1].Fix = "index-shift", "Switch a.two from count to for_each, keyed by name, and add:\n"+
		report.Move{From: `module.m["eu"].a.two[1]`, To: `module.m["eu"].a.two["private \"name\""]`}.Block()
	s.NotChecked = []string{"the plan with this moved block: the private bucket is gone"}
	s.Drift = []report.Drift{{Address: "a.one", ID: "private-id", Events: []report.Event{{Actor: "private-person", Match: report.MatchValue}}}}
	s.EventSearch = &report.EventSearch{}
	j.set(j.PullRequestEnv()...).merge(toBoth, s)
	for _, body := range []string{j.Issues[0].Body, j.Comments[0].Body} {
		wantLacks(t, body, "private")
		wantHolds(t, body, `to   = module.m["eu"].a.two["KEY1"]`, "the plan with this moved block")
	}
	j.merge(toBoth+" --values redacted", s)
	wantHolds(t, j.Issues[0].Body, "private-id", "private-person", "private bucket", `private \"name`)
}

// outsideCode returns what a forge looks through for mentions and references.
func outsideCode(t *testing.T, markdown string) string {
	var page strings.Builder
	succeed(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &page))
	return regexp.MustCompile(`(?s)<code.*?</code>`).ReplaceAllString(page.String(), "")
}

func TestPublishedTextStaysText(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		const text = "x --> @all fixes #12 !34 GH-56 <img src=x> ``` `\n/close\r/assign @all\r\n/merge\n</details>"
		hostile := func(address string) *report.Stack {
			s := drifted(text, address)
			s.Workspace, s.NotChecked, s.Findings[0].Message, s.Findings[0].Fix = "@all", []string{text}, text, text
			return s
		}
		check := func(exit int, s *report.Stack) {
			j.merge(toBoth+" --values redacted --publish-key @all", s).exits(exit)
			for _, body := range []string{j.Issues[0].Body, j.Comments[0].Body} {
				wantLacks(t, outsideCode(t, body), "@all", "#12", "!34", "GH-56", "<img")
			}
			wantLacks(t, j.Issues[0].Title, "@all", "#12", "!34", "GH-56", "\n", "\r")
		}
		j.set(j.PullRequestEnv()...)
		check(2, hostile(text))
		check(1, changed(hostile(text+"2"), func(s *report.Stack) { s.Errors = []string{text} }))
		check(0, changed(hostile(text), func(s *report.Stack) { s.Findings = nil }))
		j.wrote("comment 1", "open 1", "edit comment 1", "edit 1", "edit comment 1", "close 1")
	})
}

func TestStacksWhoseNamesAreWithheldAlikeShareNoIssue(t *testing.T) {
	j := onGitHub(t)
	const withheld = "envs/" + report.Redacted
	j.merge(toIssues, drifted(withheld, "a.one"))
	j.merge(toIssues, drifted(withheld), changed(drifted(withheld, "a.one"), func(s *report.Stack) { s.Workspace = "" }), drifted("b", "a.one")).
		exits(1).complains("several stacks of the run have that name")
	j.wrote("open 1", "open 2")
}

func TestLongPostsAreCutAndSaySo(t *testing.T) {
	onEachForge(t, func(t *testing.T, j *ciJob) {
		large := func(kind string) *report.Stack {
			s := drifted(strings.Repeat("環境/", 200) + "prod")
			for i := range 1500 {
				s.Findings = append(s.Findings, drifted("", fmt.Sprintf(`a.%s["%s%d"]`, kind, strings.Repeat("倉", 40), i)).Findings...)
			}
			s.Findings[1499].Severity = report.Error
			return s
		}
		j.set(j.PullRequestEnv()...).merge(toBoth, large("first")).exits(2)
		for _, body := range []string{j.Issues[0].Body, j.Comments[0].Body} {
			wantHolds(t, body, "items left out", "倉1499")
			if len(body) < 65_536 || utf8.RuneCountInString(body) > 65_536 {
				t.Errorf("%d characters in %d bytes", utf8.RuneCountInString(body), len(body))
			}
		}
		wantHolds(t, j.Issues[0].Title, "…", "/prod")
		j.merge(toIssues, changed(large("second"), func(s *report.Stack) { s.Binary = nil })).exits(2)
		wantHolds(t, j.Issues[0].Body, "To check it again", "Found since")
		wantLacks(t, j.Issues[0].Body, "The rest was cut")
		j.Issues[0].Body += strings.Repeat("A person's notes. ", 2000)
		j.merge(toIssues, changed(large(""), func(s *report.Stack) { s.Findings = nil })).exits(0)
		wantHolds(t, j.Issues[0].Body, "Resolved", "The rest was cut")
	})
}
