package junit

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/internal/report"
)

func render(t *testing.T, r *report.Report, failOn report.Severity, newOnly bool) (parsed testSuites) {
	t.Helper()
	for _, s := range r.Stacks {
		s.Conclude()
	}
	r.Command = "drift"
	var out strings.Builder
	if err := Write(&out, r, failOn, newOnly); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal([]byte(out.String()), &parsed); err != nil {
		t.Fatalf("%v in:\n%s", err, &out)
	}
	return parsed
}

// wantCases compares a line for each case.
func wantCases(t *testing.T, parsed testSuites, want ...string) {
	t.Helper()
	var got []string
	for _, suite := range parsed.Suites {
		for _, c := range suite.Cases {
			result := "passed"
			for word, o := range map[string]*outcome{"failure": c.Failure, "error": c.Error, "skipped": c.Skipped} {
				if o != nil {
					result = word + " " + o.Message
				}
			}
			got = append(got, c.Classname+" | "+c.Name+" | "+result)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func finding(severity report.Severity, address string) report.Finding {
	return report.Finding{Rule: "r", Severity: severity, Address: address, Message: "m"}
}

func TestOnlyACleanStackPasses(t *testing.T) {
	t.Parallel()
	accepted := finding(report.Error, "a.b")
	accepted.Accepted = &report.Acceptance{Reason: "planned"}
	parsed := render(t, &report.Report{
		Errors:  []string{"a shard is missing"},
		Skipped: []report.Skipped{{Name: "link", Reason: "it is a link"}},
		Stacks: []*report.Stack{
			{Name: "clean"},
			{Name: "clean", Workspace: "eu", Findings: []report.Finding{accepted}},
			{Name: "partial", NotChecked: []string{"drift"}},
			{Name: "warned", Findings: []report.Finding{finding(report.Warning, "a.b")}},
			{Name: "broken", Errors: []string{"the plan failed"}, Findings: []report.Finding{finding(report.Error, "a.b")}},
		},
	}, report.Error, false)
	wantCases(t, parsed,
		"(the whole run) | tfstrata drift | error the run did not finish",
		"clean | tfstrata drift | passed",
		"clean (eu) | tfstrata drift | passed",
		"clean (eu) | r a.b | skipped accepted: planned",
		"partial | not checked: drift | skipped not checked: drift",
		"warned | r a.b | skipped warning does not fail a run with --fail-on error",
		"broken | tfstrata drift | error the run did not finish",
		"broken | r a.b | failure error: m",
		"link | tfstrata drift | skipped skipped, as it is a link")
	if got := fmt.Sprint(parsed.counts, parsed.Suites[5].counts, parsed.Suites[5].Cases[0].Error.Text); got != "{9 1 2 4} {2 1 1 0}the run did not finish\nthe plan failed" {
		t.Errorf("got %q", got)
	}
	wantCases(t, render(t, &report.Report{}, report.Error, false), "(the whole run) | tfstrata drift | skipped there was no stack to check")
}

func TestThereIsAFailureJustWhenTheRunFails(t *testing.T) {
	t.Parallel()
	for _, severity := range []report.Severity{report.Info, report.Warning, report.Error} {
		for _, age := range []*report.Age{nil, {Status: report.New}, {Status: report.Ongoing}} {
			f := finding(severity, "a.b")
			f.History = age
			r := &report.Report{Stacks: []*report.Stack{{Name: "a", Findings: []report.Finding{f}}}}
			for _, failOn := range report.Severities {
				for _, newOnly := range []bool{false, true} {
					parsed, fails := render(t, r, failOn, newOnly), r.Fails(failOn, newOnly)
					passes := parsed.Tests-parsed.Failures-parsed.Skipped > 0
					if (parsed.Failures > 0) != fails || passes != (severity == report.Info && !fails) {
						t.Errorf("%s, %v, --fail-on %s, --new-only=%t: %+v", severity, age, failOn, newOnly, parsed.counts)
					}
				}
			}
		}
	}
}

func TestNamesAreUnique(t *testing.T) {
	t.Parallel()
	f := finding(report.Error, "a")
	wantCases(t, render(t, &report.Report{Stacks: []*report.Stack{
		{Name: "s", Findings: []report.Finding{f, finding(report.Error, "a (2)"), f}},
		{Name: "s", Findings: []report.Finding{f}},
	}}, report.Error, false),
		"s | r a | failure error: m", "s | r a (2) | failure error: m", "s | r a (2) (2) | failure error: m", "s | r a (3) | failure error: m")
}

func TestAnyTextIsValidXML(t *testing.T) {
	t.Parallel()
	const raw, spelled = "]]></failure>&\"\x00\x1b\r\uffff\xff", `]]></failure>&"\x00\x1b\r\uffff` + "\ufffd"
	f := report.Finding{Rule: raw, Severity: report.Error, Message: raw, Fix: "Add:\n" + raw, Position: report.Position{File: "main.tf", Line: 3}}
	got := render(t, &report.Report{Stacks: []*report.Stack{{Name: raw, Path: "envs/prod", Findings: []report.Finding{f}}}}, report.Error, false).Suites[0].Cases[0]
	want := testCase{Classname: spelled, Name: spelled, File: "envs/prod/main.tf", Line: 3, Failure: &outcome{
		Message: "error: " + spelled, Type: spelled, Text: "error: " + spelled + "\nat envs/prod/main.tf:3\nFix: Add:\n" + spelled,
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
