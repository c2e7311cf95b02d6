package sarif

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	_ "github.com/tfstrata/tfstrata/internal/analysis" // defines the rules
	"github.com/tfstrata/tfstrata/internal/report"
)

// render returns the run, once the log has passed the SARIF schema.
func render(t *testing.T, stacks ...*report.Stack) *sarif.Run {
	t.Helper()
	for _, s := range stacks {
		s.Conclude()
	}
	var b bytes.Buffer
	if err := Write(&b, &report.Report{Stacks: stacks}); err != nil {
		t.Fatal(err)
	}
	log, err := sarif.FromBytes(b.Bytes(), sarif.WithStrictValidation())
	if err == nil {
		err = log.Validate()
	}
	if err != nil {
		t.Fatalf("%v in:\n%s", err, &b)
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
		if *described.ID != *result.RuleID || (described.Help == nil) != (report.FindRule(*result.RuleID) == nil) {
			t.Errorf("%s is described as %+v", *result.RuleID, described)
		}
	}
}

func TestStandingAndFailures(t *testing.T) {
	t.Parallel()
	fresh, accepted := finding("main.tf", 1), finding("main.tf", 2)
	fresh.History, fresh.Message, fresh.Fix = &report.Age{Status: report.New}, "See [here](1) or {0}.\n\x1b", ""
	accepted.History, accepted.Accepted = &report.Age{Status: report.Ongoing}, &report.Acceptance{Reason: "planned", Expires: "2030-01-31"}
	run := render(t,
		&report.Stack{Name: "a", Findings: []report.Finding{fresh, accepted}, Resolved: []report.Finding{fresh}, NotChecked: []string{"drift"}},
		&report.Stack{Name: "b", Errors: []string{"the plan failed"}})
	var got []string
	for _, result := range run.Results {
		got = append(got, *result.BaselineState)
		for _, suppression := range result.Suppressions {
			got = append(got, *suppression.Justification)
		}
	}
	for _, note := range run.Invocations[0].ToolExecutionNotifications {
		got = append(got, note.Level+" "+*note.Message.Text)
	}
	want := []string{
		"new", "unchanged", "accepted until 2030-01-31: planned", "warning a: not checked: drift", "error b: the plan failed",
		`a.b\[0\] in a: See \[here\](1) or {{0}}.\\n\\x1b`,
	}
	if diff := cmp.Diff(want, append(got, *run.Results[0].Message.Text)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if *run.Invocations[0].ExecutionSuccessful {
		t.Error("a run with a failed stack is called successful")
	}
}
