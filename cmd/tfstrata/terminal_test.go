package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// tableOf runs a command on the recorded AWS stack, as a terminal shows it.
func tableOf(t *testing.T, command string, more ...string) outcome {
	t.Helper()
	return offline(t, slices.Concat(awsArgs(command, "refresh-only", "normal"), []string{"--format", "table"}, more)...)
}

func TestTheTerminalLeadsWithTheWorst(t *testing.T) {
	t.Parallel()
	out := tableOf(t, "audit").exits(0).stdout
	var severities []string
	for _, title := range regexp.MustCompile(`(?m)^(error|warning|info)  (drift-exposes)?`).FindAllString(out, -1) {
		severities = append(severities, strings.TrimSpace(title))
	}
	wantEqual(t, "severities of the titles", slices.Compact(severities), []string{"error  drift-exposes", "warning  drift-exposes", "error", "warning", "info"})
	if at := strings.Count(out[:strings.Index(out+"error  ", "error  ")], "\n"); at > 4 {
		t.Errorf("the findings start after %d lines", at)
	}
	findings, _, _ := strings.Cut(out, "\ninfo  drift-masked")
	for _, kind := range regexp.MustCompile(`\n\n(?:error|warning)  `).Split(findings, -1)[1:] {
		if !strings.Contains(kind, "Fix: ") {
			t.Errorf("no next step:\n%s", kind)
		}
	}
}

func TestTheTerminalLosesNoFinding(t *testing.T) {
	t.Parallel()
	s := offline(t, awsArgs("audit", "refresh-only", "normal")...).stack()
	usual, all := tableOf(t, "audit"), tableOf(t, "audit", "--min-severity", "info")
	for _, f := range s.Findings {
		usual.shows(f.Rule)
		all.shows(f.Rule, f.Address, f.Path)
		if f.Counts("warning") {
			usual.shows(f.Address, f.Path)
		}
	}
	for _, entry := range s.Drift {
		if mask := entry.MaskedBy; mask != nil {
			usual.shows("ignore_changes: " + mask.Rule + " at " + mask.String())
		}
	}
}

func TestTheCleanAWSStackFitsOneScreen(t *testing.T) {
	t.Parallel()
	files := map[string]string{"edits.tf": fileText(t, awsFixture+"/v1/edits.tf")}
	for _, name := range []string{"main.tf", "providers.tf", "modules/svc/main.tf", ".terraform.lock.hcl"} {
		files[name] = fileText(t, filepath.Join(awsFixture, name))
	}
	run := offline(t, "drift", folderOf(t, files), "--offline", "--plan", awsFixture+"/captured/plan-refresh-only-clean.json", "--schema", awsFixture+"/captured/schema.json")
	run.exits(0).shows("5 drift-sibling", "ignore_changes: 3 ineffective, 2 too broad, 23 idle")
	if n := strings.Count(run.stdout, "\n"); n > 24 {
		t.Errorf("%d lines:\n%s", n, run.stdout)
	}
}

func TestTheIgnoreTableKeepsItsColumns(t *testing.T) {
	t.Parallel()
	_, table, _ := strings.Cut(tableOf(t, "drift", "--min-severity", "info").stdout, "\n  STATUS ")
	table, _, _ = strings.Cut("  STATUS "+table, "\n\n")
	rule := strings.Index(table, "RULE")
	for line := range strings.Lines(table) {
		if len(line) > 101 || len(line) <= rule || line[rule-2:rule] != "  " || line[rule] == ' ' {
			t.Errorf("out of its columns: %q", line)
		}
	}
	if !strings.Contains(table, "scan_on_push") {
		t.Errorf("the long path is missing:\n%s", table)
	}
}

func TestDestroysFoldByModule(t *testing.T) {
	t.Parallel()
	const kept = `resource "terraform_data" "kept" {}`
	s := tftest.NewStack(t, tftest.Terraform(t), map[string]string{
		"main.tf": kept + `
resource "terraform_data" "lone" {}
resource "terraform_data" "many" { count = 7 }
module "team" {
  source   = "./team"
  for_each = toset(["a", "b"])
}`,
		"team/main.tf": tftest.Providers + `
resource "terraform_data" "part" { count = 10 }
resource "fixture_object" "database" {
  name       = "db-${terraform_data.part[0].id}"
  depends_on = [terraform_data.part]
}`,
		"versions.tf": tftest.Providers,
	})
	s.Apply()
	s.Write("main.tf", kept)
	for _, command := range []string{"check", "audit"} {
		run := execute(t, s.Env, "", command, s.Dir, "--binary", tftest.Terraform(t).Path).exits(0)
		run.shows("30 objects to destroy, in 2 waves", "1 terraform_data.lone block deleted",
			`module.team (module deleted), 22 objects in waves 1 to 2: 20 terraform_data, 2 fixture_object, at ["a"], ["b"]`,
			"terraform_data.many (block deleted), 7 objects in wave 1")
		if strings.Contains(run.stdout, "part[3]") || strings.Contains(run.stdout, "many[6]") {
			t.Errorf("%s does not fold:\n%s", command, run.stdout)
		}
	}
	for _, args := range [][]string{{"order"}, {"check", "--min-severity", "info"}} {
		execute(t, s.Env, "", append(args, s.Dir, "--offline")...).exits(0).shows(`module.team["b"].terraform_data.part[3]`, "many[6]")
	}
}

func TestNoFixSaysToApplyWhereThatReplacesTheObject(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + "resource \"fixture_object\" \"a\" {\n name = \"a\"\n size = 1\n zone = \"a\"\n}"})
	s.Apply()
	s.Edit("a", func(o map[string]any) { o["size"], o["zone"] = 2, "b" })
	findings := live(t, bin, s, "drift").exits(2).stack().Findings
	wantEqual(t, "findings", len(findings), 2)
	for _, f := range findings {
		if !strings.HasPrefix(f.Fix, "Do not apply") {
			t.Errorf("%s: %s", f.Rule, f.Fix)
		}
	}
}
