package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/render"
	"github.com/tfstrata/tfstrata/internal/report"
)

const staysOpen = "port 22 is open to the internet, and no apply will close it"

// exposures returns "severity address: words" for each exposure that leads a stack's findings.
func exposures(s *report.Stack) (lines []string) {
	for i, e := range report.Exposures(s) {
		if s.Findings[i].Leads() {
			lines = append(lines, fmt.Sprint(e.Severity, " ", e.Address, ": ", e.Entry.Exposes))
		}
	}
	return lines
}

// atHour runs a command line on saved files, at a fixed time.
func atHour(t *testing.T, hour int, args ...string) outcome {
	t.Helper()
	return execute(t, []string{"PATH=" + t.TempDir(), "TFSTRATA_CACHE_DIR=" + t.TempDir(), fmt.Sprint("SOURCE_DATE_EPOCH=", 3600*hour)}, "", args...)
}

// windowOf returns the hours of an entry's window, with -1 for no clean run.
func windowOf(entry report.Drift) [2]int64 {
	return [2]int64{max(entry.Window.CleanAt.Unix()/3600, -1), entry.Window.DriftedBy.Unix() / 3600}
}

// driftedPlan writes a plan in which one object has drifted. marks are its sensitive values, and extra further members of the plan.
func driftedPlan(t *testing.T, typeName, before, after, marks, extra string) string {
	object := fmt.Sprintf(`"address": "%s.a", "mode": "managed", "type": %[1]q, "name": "a"`, typeName)
	plan := fmt.Sprintf(`{"format_version": "1.2", "terraform_version": "1.15.5", "planned_values": {}, %[5]s
		"resource_drift": [{%[1]s, "change": {"actions": ["update"], "before": %[2]s, "after": %[3]s, "before_sensitive": %[4]s, "after_sensitive": %[4]s}}]}`,
		object, before, after, marks, extra)
	return filepath.Join(folderOf(t, map[string]string{"plan.json": plan}), "plan.json")
}

func TestExposuresLeadTheAWSReport(t *testing.T) {
	t.Parallel()
	r := offline(t, awsArgs("drift", "refresh-only", "normal")...).exits(2).report()
	wantEqual(t, "exposures", exposures(r.Stacks[0]), []string{
		"error aws_iam_role.sibling: every action is allowed, and no apply will take that back",
		"error aws_security_group.sibling: " + staysOpen,
		"error aws_iam_role.trust: any principal is allowed in, and the next apply will take that back",
		"error aws_security_group.inline: port 22 is open to the internet, and the next apply will close it",
		"warning aws_security_group.masked: " + staysOpen,
	})
	wantEqual(t, "version", r.FormatVersion, report.LatestFormatVersion)
	for _, entry := range r.Stacks[0].Drift {
		if entry.ID == "" || entry.Window != nil {
			t.Errorf("%s %s has the id %q and the window %v", entry.Address, entry.Path, entry.ID, entry.Window)
		}
	}
	wantEqual(t, "absorbed", slices.Contains(exposures(offline(t, awsArgs("drift", absorbedPlan)...).stack()), "warning aws_security_group.masked: "+staysOpen), true)
	wantEqual(t, "after a clean apply", exposures(offline(t, awsArgs("drift", "refresh-only-clean")...).stack()), nil)
	for _, step := range []string{"clean", "drifted", "after", "isolated"} {
		wantEqual(t, "in Helm's "+step, exposures(helmDrift(t, step).stack()), nil)
	}
}

func TestExposuresLeadEveryFormat(t *testing.T) {
	t.Parallel()
	run := offline(t, awsArgs("drift", "normal")...)
	id := entriesAt(run.stack(), "aws_security_group.masked", "ingress")[0].ID
	other := report.NewStack("another")
	other.Findings = []report.Finding{{Rule: "drift-destructive", Severity: report.Error, Address: "aws_ecr_repository.replaced"}}
	first, err := json.Marshal(report.Report{FormatVersion: "1.2", Command: "drift", Stacks: []*report.Stack{other}})
	succeed(t, err)
	second := strings.Replace(run.stdout, `"name": "`+awsFixture, `"name": "zone`, 1)
	dir := folderOf(t, map[string]string{"1.json": string(first), "2.json": second})
	for _, files := range [][]string{{dir + "/2.json"}, {dir + "/1.json", dir + "/2.json"}} {
		for _, format := range []string{"table", "markdown", "html", "sarif"} {
			page := offline(t, slices.Concat([]string{"merge", "--format", format}, files)...).exits(2).shows(staysOpen).stdout
			if masked := strings.Index(page, "aws_security_group.masked"); masked < 0 || masked > strings.Index(page, "aws_ecr_repository.replaced") {
				t.Errorf("%s of %d stacks: another error comes before the masked exposure", format, len(files))
			}
			wantEqual(t, "the id in "+format, strings.Contains(page, id), format != "sarif")
		}
	}
	hook := newReceiver(t)
	offline(t, append(awsArgs("drift", "normal"), "--webhook", hook.url)...).exits(2)
	lines := strings.Split(hook.messages[0], "\n")
	if !strings.HasSuffix(lines[5], "`aws_security_group.masked ingress`: "+staysOpen) || !strings.Contains(lines[6], "drift-destructive") {
		t.Errorf("the alert is:\n%s", hook.messages[0])
	}
}

func TestExposuresAndIDsKeepSecrets(t *testing.T) {
	t.Parallel()
	const ruleType, rule = "aws_vpc_security_group_ingress_rule", `{"id": %q, "name": %q, "ip_protocol": "tcp", "from_port": 61873, "cidr_ipv4": %q}`
	for _, c := range []struct{ id, name, marks, values, wantID, hidden string }{
		{"sgr-1", "n", `{"from_port": true}`, "redacted", "sgr-1", "61873"},
		{"sgr-1", "n", `{"cidr_ipv4": true}`, "redacted", "sgr-1", "61873"},
		{"sgr-4711", "n", `{}`, "none", "", "61873"},
		{"CANARY-id", "n", `{"id": true}`, "redacted", report.Redacted, "CANARY"},
		{"app/CANARY-name/1", "CANARY-name", `{"name": true}`, "redacted", report.Redacted, "CANARY"},
		{"app:q7z", "q7z", `{"name": true}`, "redacted", report.Redacted, "q7z"},
		{"postgres://u:CANARY-pass@db/x", "n", `{}`, "redacted", report.Redacted, "CANARY"},
	} {
		before := fmt.Sprintf(rule, c.id, c.name, "10.0.0.0/8")
		args := []string{"drift", driftedPlan(t, ruleType, before, fmt.Sprintf(rule, c.id, c.name, "0.0.0.0/0"), c.marks, ""), "--values", c.values, "--format"}
		for _, format := range slices.DeleteFunc(render.Names(), func(name string) bool { return name == "dot" || name == "mermaid" }) {
			if page := atHour(t, 1, append(args, format)...).exits(2).stdout; strings.Contains(page, c.hidden) {
				t.Errorf("%s with the marks %s shows %s:\n%s", format, c.marks, c.hidden, page)
			}
		}
		s := offline(t, append(args, "json")...).shows("open to the internet").stack()
		wantEqual(t, "the id "+c.id, s.Drift[0].ID, c.wantID)
		gone := offline(t, "drift", driftedPlan(t, ruleType, before, "null", c.marks, ""), "--values", c.values, "--format", "json")
		wantEqual(t, "the id of the deleted "+c.id, gone.stack().Drift[0].ID, c.wantID)
		wantEqual(t, "what the deleted one shows", strings.Contains(gone.stdout, c.hidden), false)
	}
}

func TestSettingsTellAnExposureFromItsDrift(t *testing.T) {
	t.Parallel()
	plan := driftedPlan(t, "aws_db_instance", `{"id": "db", "publicly_accessible": false}`, `{"id": "db", "publicly_accessible": true}`, "{}", "")
	accept := func(filter string) string { return "accept {\n" + filter + "\nreason = \"known\"\n}\n" }
	for config, leads := range map[string]bool{
		accept(`rule = "drift-unknown"`):                   true,
		accept(`rule = "drift-exposes"`):                   false,
		accept(`address = "aws_db_instance.a"`):            false,
		"rule \"drift-exposes\" { severity = \"info\" }\n": false,
	} {
		file := filepath.Join(folderOf(t, map[string]string{settings.Name: config}), settings.Name)
		run := offline(t, "drift", plan, "--config", file, "--fail-on", "error", "--min-severity", "info").shows("public access is turned on")
		wantEqual(t, "fails and leads with "+config, [2]bool{run.code == 2, strings.Contains(run.stdout, "error  drift-exposes")}, [2]bool{leads, leads})
	}
}

func TestTheWindowRestsOnRunsThatChecked(t *testing.T) {
	t.Parallel()
	history, dir := t.TempDir(), t.TempDir()
	run := func(hour int, plan string) *report.Stack {
		succeed(t, os.WriteFile(dir+"/plan.json", []byte(fileText(t, plan)), 0o600))
		return atHour(t, hour, "drift", dir+"/plan.json", "--history", history, "--format", "json").stack()
	}
	sized := func(size, zone int, extra string) string {
		return driftedPlan(t, "any_thing", `{"id": "a", "size": 1, "zone": 1}`, fmt.Sprintf(`{"id": "a", "size": %d, "zone": %d}`, size, zone), "{}", extra)
	}
	wantEqual(t, "a first run", windowOf(run(1, sized(1, 2, "")).Drift[0]), [2]int64{-1, 1})
	run(2, sized(1, 2, ""))
	run(3, sized(1, 2, `"errored": true,`))
	run(4, sized(1, 2, `"complete": false,`))
	for hour := 5; hour <= 6; hour++ {
		s := run(hour, sized(2, 2, ""))
		wantEqual(t, "the windows", [][2]int64{windowOf(s.Drift[0]), windowOf(s.Drift[1])}, [][2]int64{{2, 5}, {-1, 1}})
	}
	wantEqual(t, "a value that drifts again", windowOf(run(7, sized(3, 2, "")).Drift[0]), [2]int64{6, 7})
	atHour(t, 8, "drift", dir+"/plan.json", "--history", history).shows("clean at 1970-01-01 06:00 UTC, drifted by 1970-01-01 07:00 UTC")
}

func TestASavedPlanIsCleanAsOfItsOwnTime(t *testing.T) {
	t.Parallel()
	history := []string{"--history", t.TempDir()}
	offline(t, append(awsArgs("drift", "refresh-only-clean"), history...)...).exits(0)
	var plan struct{ Timestamp time.Time }
	succeed(t, json.Unmarshal([]byte(fileText(t, awsFixture+"/captured/plan-refresh-only-clean.json")), &plan))
	s := offline(t, append(awsArgs("drift", "normal"), history...)...).exits(2).stack()
	if got := entriesAt(s, "aws_security_group.inline", "ingress")[0].Window.CleanAt; plan.Timestamp.Before(time.Now()) && !got.Equal(plan.Timestamp) {
		t.Errorf("clean at %s, but planned at %s", got, plan.Timestamp)
	}
}

func TestExposuresInTheHistory(t *testing.T) {
	t.Parallel()
	dir, hook := t.TempDir(), newReceiver(t)
	run := func(hour, code int, plan string) *report.Stack {
		t.Helper()
		return atHour(t, hour, append(awsArgs("drift", plan), "--history", dir, "--new-only", "--webhook", hook.url)...).exits(code).stack()
	}
	run(1, 0, "refresh-only-clean")
	hook.setDown(true)
	first := run(2, 1, "normal")
	files, _ := filepath.Glob(dir + "/drift/*.json")
	wantEqual(t, "a value in the history", strings.Contains(fileText(t, files[0]), "port 22"), false)
	hook.setDown(false)

	absorbed := run(3, 0, absorbedPlan)
	wantEqual(t, "exposures that state has absorbed", exposures(absorbed), exposures(first))
	for _, e := range report.Exposures(absorbed) {
		wantEqual(t, "the age of "+e.Address, *e.History, report.Age{Status: report.Ongoing, Since: time.Unix(7200, 0)})
		wantEqual(t, "the window of "+e.Address, windowOf(e.Entry), [2]int64{1, 2})
	}
	resolved := findingsOf(&report.Stack{Findings: run(4, 0, "refresh-only-clean").Resolved}, report.ExposureRule)
	wantEqual(t, "resolved", len(resolved), 5)
}

// The stored history is of the last release that judged no exposure.
func TestAnUpgradeMakesNoExposureNew(t *testing.T) {
	dir := t.TempDir()
	succeed(t, os.CopyFS(dir+"/history", os.DirFS("testdata/stored/v1.5/history")))
	succeed(t, os.CopyFS(dir+"/aws", os.DirFS(awsFixture)))
	t.Chdir(dir)
	for hour := 2; hour <= 3; hour++ {
		s := atHour(t, hour, "drift", "aws", "--offline", "--plan", "aws/captured/plan-normal.json", "--schema", "aws/captured/schema.json",
			"--history", "history", "--new-only", "--format", "json").exits(0).stack()
		wantEqual(t, "exposures and resolved findings", [2]int{len(exposures(s)), len(s.Resolved)}, [2]int{5, 0})
		for _, e := range report.Exposures(s) {
			wantEqual(t, "since when "+e.Address+" is exposed", e.History.Since.Unix(), 3600)
			wantEqual(t, "its window", windowOf(e.Entry), [2]int64{-1, 1})
		}
	}
}

func TestAnExposureLastsUntilItIsUndone(t *testing.T) {
	const narrow = `{"Statement":[{"Effect":"Allow","Action":"s3:GetObject"}]}`
	c := newCronOf(t, block("web", fmt.Sprintf("policy = %q", narrow), "lifecycle { ignore_changes = [policy] }"))
	allow := func(actions string) {
		c.Edit("web", func(o map[string]any) { o["policy"] = strings.Replace(narrow, `"s3:GetObject"`, actions, 1) })
	}
	c.tick(0)
	allow(`"s3:*"`)
	want := []string{"warning fixture_object.web: every action of s3 is allowed, and no apply will take that back"}
	wantEqual(t, "exposures", exposures(c.tick(2, "1 new finding")), want)
	c.Apply()
	allow(`["s3:*", "sqs:SendMessage"]`)
	s := c.tick(0)
	wantEqual(t, "after an apply and a harmless change", exposures(s), want)
	wantEqual(t, "the window", windowOf(entriesAt(s, "fixture_object.web", "policy")[0]), [2]int64{1, 2})
	allow(`"*"`)
	c.tick(2, "1 new finding")
	allow(`"s3:GetObject"`)
	c.tick(0, "1 resolved")
}
