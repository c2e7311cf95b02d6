package sarif

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	_ "github.com/tfstrata/tfstrata/internal/analysis" // defines the rules
	"github.com/tfstrata/tfstrata/internal/report"
)

// render returns the run, once the log has passed the SARIF schema.
func render(t *testing.T, stacks ...*report.Stack) *sarif.Run {
	t.Helper()
	return renderWithin(t, mostGzippedBytes, &report.Report{Stacks: stacks})
}

func renderWithin(t *testing.T, sizeLimit int, r *report.Report) *sarif.Run {
	t.Helper()
	for _, s := range r.Stacks {
		s.Conclude()
	}
	var b bytes.Buffer
	if err := write(&b, r, sizeLimit); err != nil {
		t.Fatal(err)
	}
	log, err := sarif.FromBytes(b.Bytes(), sarif.WithStrictValidation())
	if err == nil {
		err = log.Validate()
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, &b)
	}
	if size := gzippedSize(b.Bytes()); size > sizeLimit {
		t.Errorf("the log packs to %d bytes", size)
	}
	return log.Runs[0]
}

func finding(file string, line int) report.Finding {
	return report.FindRule("destroy").Finding("a.b[0]", report.Position{File: file, Line: line}, "It goes.")
}

func TestLocations(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, path, lock, file, want string }{
		{"prod", "envs/prod", "", "main.tf", "envs/prod/main.tf"},
		{".", "envs/prod", "", "../../modules/net/main.tf", "modules/net/main.tf"},
		{"/ci/repo", ".", "", "main.tf", "main.tf"},
		{"prod", "envs/prod", "", "", "envs/prod"},
		{"envs/prod", "", "", "main.tf", "envs/prod/main.tf"},
		{"old.tfstate", "", "", "", "old.tfstate"},
		{"a:b", "", "", "é #1?%.tf", "a%3Ab/%C3%A9%20%231%3F%25.tf"},
		{"prod", "envs/prod", ".terraform.lock.hcl", ".terraform.lock.hcl", "envs/prod/.terraform.lock.hcl"},
		{"prod", "envs/prod", "locks/a.hcl", "locks/a.hcl", "envs/locks/a.hcl"},
		{".terraform.lock.hcl", "", ".terraform.lock.hcl", ".terraform.lock.hcl", ".terraform.lock.hcl"},
		{"s3://bucket/key", "", "", "", "s3%3A/bucket/key"},
		{"", "", "", "", "."},
		{"/no repo", "", "", "main.tf", "file:///no%20repo/main.tf"},
		{"C:/infra", "", "", "main.tf", "file:///C:/infra/main.tf"},
	} {
		s := &report.Stack{Name: c.name, Path: c.path, Lock: &report.Lock{File: c.lock}, Findings: []report.Finding{finding(c.file, 0)}}
		at := render(t, s).Results[0].Locations[0].PhysicalLocation
		if *at.ArtifactLocation.URI != c.want || *at.Region.StartLine != 1 {
			t.Errorf("%+v: got %s:%d", c, *at.ArtifactLocation.URI, *at.Region.StartLine)
		}
	}
}

func TestFingerprintsAreStableAndDistinct(t *testing.T) {
	t.Parallel()
	fingerprints := func(from, file string, line int) (all []string) {
		f, other := finding(file, line), finding(file, line)
		other.Path = "tags"
		for _, result := range render(t,
			&report.Stack{Name: from + "a", Path: "envs/a", Findings: []report.Finding{f, f, other}},
			&report.Stack{Name: from + "a", Path: "envs/a", Workspace: "eu", Findings: []report.Finding{f}},
			&report.Stack{Name: from + "b", Path: "envs/b", Findings: []report.Finding{f}},
		).Results {
			all = append(all, result.PartialFingerprints["tfstrata/v1"])
		}
		return all
	}
	before, distinct := fingerprints("", "main.tf", 3), map[string]bool{}
	if diff := cmp.Diff(before, fingerprints("envs/", "moved.tf", 40)); diff != "" {
		t.Errorf("moving the code changes fingerprints:\n%s", diff)
	}
	for _, fingerprint := range before {
		distinct[fingerprint] = true
	}
	if len(distinct) != 5 {
		t.Errorf("five findings have the fingerprints %v", before)
	}
}

func TestEveryRuleHasHelp(t *testing.T) {
	t.Parallel()
	s := &report.Stack{Name: "prod", Findings: []report.Finding{{Rule: "from-a-later-release", Severity: report.Info}}}
	for _, rule := range report.Rules() {
		s.Findings = append(s.Findings, rule.Finding("", report.Position{}, "Found."))
	}
	run := render(t, s)
	for _, result := range run.Results {
		described := run.Tool.Driver.Rules[result.RuleIndex]
		if *described.ID != *result.RuleID || *described.Help.Text == "" {
			t.Errorf("%s is described as %+v", *result.RuleID, described)
		}
		for _, description := range []string{*described.ShortDescription.Text, *described.FullDescription.Text} {
			if description == "" || len(description) > 1024 {
				t.Errorf("code scanning takes no description of %d bytes, as that of %s is", len(description), *result.RuleID)
			}
		}
	}
}

// outline has a line for each result and notification.
func outline(run *sarif.Run) (lines []string) {
	for _, result := range run.Results {
		sentence, _, _ := strings.Cut(*result.Message.Text, "\n")
		lines = append(lines, fmt.Sprint(result.Level, " ", *result.RuleID, " at ", *result.Locations[0].PhysicalLocation.ArtifactLocation.URI, ": ", sentence))
	}
	for _, note := range run.Invocations[0].ToolExecutionNotifications {
		lines = append(lines, "notified: "+note.Level+" "+*note.Message.Text)
	}
	return lines
}

func TestStandingAndFailures(t *testing.T) {
	t.Parallel()
	fresh, ongoing, accepted := finding("main.tf", 1), finding("main.tf", 2), finding("main.tf", 3)
	fresh.History, fresh.Message, fresh.Fix = &report.Age{Status: report.New}, "See [here](1) or {0}.\n\x1b", ""
	ongoing.History, accepted.Accepted = &report.Age{Status: report.Ongoing}, &report.Acceptance{Reason: "planned"}
	run := renderWithin(t, mostGzippedBytes, &report.Report{Errors: []string{"a shard is missing"}, Stacks: []*report.Stack{
		{Name: "a", Findings: []report.Finding{fresh, ongoing, accepted}, Resolved: []report.Finding{fresh}, NotChecked: []string{"drift"}},
		{Name: "b", Errors: []string{"the plan failed\nlog in"}},
	}})
	want := []string{
		"error run-incomplete at .: The run did not finish: a shard is missing",
		"error run-incomplete at b: b: The run did not finish: the plan failed log in",
		`warning destroy at a/main.tf: a.b\[0\] in a: See \[here\](1) or {{0}}.\\n\\x1b`,
		"warning destroy at a/main.tf: a.b[0] in a: It goes.",
		"notified: error a shard is missing", "notified: warning a: not checked: drift",
		"notified: note a: left out, as accepted: 1 finding", "notified: error b: the plan failed\nlog in",
	}
	if diff := cmp.Diff(want, outline(run)); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	if got := *run.Results[2].BaselineState + " " + *run.Results[3].BaselineState; got != "new unchanged" {
		t.Errorf("the baseline states are %s", got)
	}
	if *run.Invocations[0].ExecutionSuccessful {
		t.Error("a run with a failed stack is called successful")
	}
}

// The fingerprint is the one that the first release gave the second of these findings.
func TestAnAlertKeepsItsIdentityWhenItsTwinIsAccepted(t *testing.T) {
	t.Parallel()
	accepted := finding("main.tf", 1)
	accepted.Accepted = &report.Acceptance{Reason: "planned"}
	results := render(t, &report.Stack{Name: "prod", Workspace: "default", Path: "envs/prod", Findings: []report.Finding{accepted, finding("main.tf", 2)}}).Results
	const released = "93a885fd8fb128c268173c7b28e3796a:2"
	if len(results) != 1 || !maps.Equal(results[0].PartialFingerprints, map[string]string{"tfstrata/v1": released}) {
		t.Errorf("got %d results, the first with %v", len(results), results[0].PartialFingerprints)
	}
}

func stackWith(name string, severity report.Severity, count int) *report.Stack {
	s := &report.Stack{Name: name}
	for i := range count {
		s.Findings = append(s.Findings, report.Finding{Rule: "destroy", Severity: severity, Address: fmt.Sprintf("a.b[%d]", i), Message: "It goes."})
	}
	return s
}

func TestTheWorstResultsAreKept(t *testing.T) {
	t.Parallel()
	r := &report.Report{Stacks: []*report.Stack{stackWith("a", report.Info, 7), stackWith("b", report.Warning, 5000), stackWith("c", report.Error, 1)}}
	lines := outline(newRun(r, alerts(r), mostResults))
	const rest = "Left out, as code scanning would not take them: 2 warnings and 7 notes, in 2 stacks."
	want := []string{"error destroy at c: a.b[0] in c: It goes.", "warning results-left-out at .: " + rest, "notified: warning " + rest}
	if diff := cmp.Diff(want, append(lines[:1], lines[mostResults-1:]...)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for count, leftOut := range map[int]bool{5000: false, 5001: true} {
		var log strings.Builder
		if err := Write(&log, &report.Report{Stacks: []*report.Stack{stackWith("a", report.Info, count)}}); err != nil {
			t.Fatal(err)
		}
		if results := strings.Count(log.String(), `"ruleId"`); results != 5000 || strings.Contains(log.String(), "results-left-out") != leftOut {
			t.Errorf("%d findings give %d results", count, results)
		}
	}
}

func TestALogIsCutToTheSizeOfAnUpload(t *testing.T) {
	t.Parallel()
	results := renderWithin(t, 4000, &report.Report{Stacks: []*report.Stack{stackWith("a", report.Warning, 200)}}).Results
	last := *results[len(results)-1].Message.Text
	if len(results) < 10 || !strings.Contains(last, fmt.Sprintf(": %d warnings, in 1 stack.", 201-len(results))) {
		t.Errorf("the last of %d results says: %s", len(results), last)
	}
}
