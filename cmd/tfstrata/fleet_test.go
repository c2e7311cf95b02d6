package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

var fleetSize = flag.Int("fleet.size", 6, "number of stacks in TestJobsAndShardsAgree")

// fleetFindings returns "stack rule address path" for each finding, with stacks by their last name.
func fleetFindings(r *report.Report) (lines []string) {
	for _, s := range r.Stacks {
		for _, f := range s.Findings {
			lines = append(lines, strings.TrimSpace(strings.Join([]string{filepath.Base(s.Title()), f.Rule, f.Address, f.Path}, " ")))
		}
	}
	return lines
}

func TestDiscovery(t *testing.T) {
	t.Parallel()
	const resource = `resource "terraform_data" "x" {}`
	root := folderOf(t, map[string]string{
		"envs/prod/main.tf":                         `module "net" { source = "../../lib/net" }`,
		"envs/prod/.terraform/modules/x/main.tf":    resource,
		"envs/dev/main.tofu":                        `module "dns" { source = "../../lib/dns" }`,
		"envs/dev/shared.tf":                        resource,
		"lib/dns/main.tf":                           resource,
		"live/db/terragrunt.hcl.json":               "{}",
		"envs/broken/main.tf":                       "resource {",
		"lib/net/main.tf":                           resource,
		"modules/unused/main.tf":                    resource,
		"modules/applied/main.tf":                   "terraform {\n  backend \"http\" {}\n}",
		"live/app/terragrunt.hcl":                   "",
		"live/app/.terragrunt-cache/a/b/main.tf":    resource,
		"sandbox/a/main.tf":                         resource,
		"docs/README.md":                            "",
		".tfstrata.hcl":                             "exclude = [\"sandbox\"]\nstack \"envs/prod\" { workspaces = [\"eu\", \"us\"] }",
		"envs/dev/terraform.tfstate.d/blue/nothing": "",
	})
	succeed(t, os.Symlink(folderOf(t, map[string]string{"main.tf": resource}), filepath.Join(root, "elsewhere")))
	succeed(t, os.Symlink("envs/prod", filepath.Join(root, "alias")))
	list := func(args ...string) outcome {
		run := offline(t, append([]string{"drift", root, "--recursive", "--list"}, args...)...)
		run.stdout = strings.ReplaceAll(run.stdout, filepath.ToSlash(root)+"/", "")
		return run
	}
	all := list().exits(0).complains("live/app is skipped", "terragrunt is not on PATH", "modules/unused is skipped", "live/db is skipped", "elsewhere is skipped")
	wantEqual(t, "a link to what is searched anyway is named", strings.Contains(all.stderr, "alias"), false)
	wantEqual(t, "stacks", all.stdout, "envs/broken\nenvs/dev\nenvs/prod\teu\nenvs/prod\tus\nmodules/applied\n")
	wantEqual(t, "workspaces", list("--include", "envs/d*", "--all-workspaces").exits(0).stdout, "envs/dev\tblue\nenvs/dev\tdefault\n")
	wantEqual(t, "excluded", list("--exclude", "envs").stdout, "modules/applied\n")
	list("--include", "nothing").exits(1).complains("no root module was found")
	list("--include", "[").exits(1).complains("not a pattern")
}

func TestSettingsMistakesGetTheirLine(t *testing.T) {
	t.Parallel()
	for settings, want := range map[string]string{
		"\nstack \"a\" {\n  var_file = []\n}":                         `:3: Unsupported argument`,
		"\n\naccept {\n  rule = \"destroy\"\n}":                       `:3: Missing required argument`,
		"accept {\n  reason = \"r\"\n}":                               `:1: this would accept everything`,
		"accept {\n  reason = \"r\"\n  rule = \"drift\"\n}":           `:3: there is no rule "drift"`,
		"accept {\n reason = \"r\"\n path = \"x\"\n expires = 5-1\n}": `:4: "4" is not a date`,
		"rule \"destroy\" {\n  severity = \"high\"\n}":                `:2: "high" is not a severity`,
		"stack \"a\" {\n  backend_config = 3\n}":                      `:2: backend_config takes`,
		"\nversion = 2\nnovelty = true":                               `:2: this release reads version 1`,
		"stack {":                                                     `:1: `,
	} {
		offline(t, "state", folderOf(t, map[string]string{".tfstrata.hcl": settings})).exits(1).complains(".tfstrata.hcl" + want)
	}
}

func TestSettingsApply(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{
		"main.tf":        tftest.Providers + "variable \"size\" {}\n" + block("a", "size = var.size", `tags = { k = "v" }`) + block("b", "size = 1"),
		"vars/eu.tfvars": "size = 3",
	})
	s.Run("init")
	s.Run("workspace", "new", "eu")
	s.Run("apply", "-auto-approve", "-var-file=vars/eu.tfvars")
	s.Run("workspace", "select", "default")
	s.Edit("a", func(o map[string]any) { o["tags"] = map[string]any{"k": "outside"} })
	s.Edit("b", func(o map[string]any) { o["size"] = 2 })
	settings := `stack "*" {
  workspaces = ["eu"]
  var_files  = ["vars/${workspace}.tfvars"]
}
accept {
  address = "fixture_object.a"
  path    = "tags"
  reason  = "the scanner owns these"
  expires = "2999-01-31"
}
accept {
  rule   = "drift-deleted"
  reason = "never needed"
}
`
	s.Write("../.tfstrata.hcl", settings)
	s.Env = append(s.Env, "SOURCE_DATE_EPOCH=315532800") // 1980, which has no say in an expiry
	r := live(t, bin, s, "drift").exits(2).report()
	if stack := r.Stacks[0]; stack.Workspace != "eu" || stack.Drift[0].Accepted.Reason != "the scanner owns these" || stack.Verdict != "1 warning; 1 accepted" {
		t.Errorf("got %+v", stack)
	}
	s.Write("../.tfstrata.hcl", settings+`rule "drift-unmasked" { severity = "error" }`)
	s.Edit("b", func(o map[string]any) { o["size"] = 1 })
	r = live(t, bin, s, "drift").exits(0).report()
	wantEqual(t, "accepts", fmt.Sprint(r.Accepts[0].Status, " ", r.Accepts[1].Status), "used unused")
	s.Write("../.tfstrata.hcl", strings.Replace(settings, "2999", "2020", 1)+`rule "drift-unmasked" { severity = "error" }`)
	r = live(t, bin, s, "drift").exits(2).report()
	wantEqual(t, "after the expiry", fmt.Sprint(r.Accepts[0].Status, " ", r.Stacks[0].Findings[0].Severity), "expired error")

	r = live(t, bin, s, "drift", "--all-workspaces").exits(2).report()
	if len(r.Stacks) != 1 || len(r.Skipped) != 1 {
		t.Errorf("the default workspace was never applied, but got %+v", r)
	}
}

// clonedFleet applies one stack and copies it, with a lineage and objects of its
// own for each copy. The copies are fresh clones, and every third has drifted.
func clonedFleet(t *testing.T, bin tftest.Binary, n int) (root string, env []string) {
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + strings.Replace(block("web", "size = 1"), `= "web"`, `= "NAME"`, 1)})
	s.Apply()
	read := func(path string) string {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	files := map[string]string{}
	for i := range n {
		name := fmt.Sprintf("s%03d", i)
		own := strings.NewReplacer("NAME", name, `"lineage": "`, `"lineage": "`+name)
		for _, file := range []string{"main.tf", "terraform.tfstate", ".terraform.lock.hcl"} {
			files[name+"/"+file] = own.Replace(read(filepath.Join(s.Dir, file)))
		}
		if err := os.WriteFile(filepath.Join(s.Cloud, "obj-"+name+".json"), []byte(own.Replace(read(filepath.Join(s.Cloud, "obj-NAME.json")))), 0o600); err != nil {
			t.Fatal(err)
		}
		if i%3 == 0 {
			s.Edit(name, func(o map[string]any) { o["size"] = 2 })
		}
	}
	return folderOf(t, files), s.Env
}

// `make test-fleet` runs this with 200 stacks.
func TestJobsAndShardsAgree(t *testing.T) {
	t.Parallel()
	root, env := clonedFleet(t, tftest.Terraform(t), *fleetSize)
	drift := func(args ...string) outcome {
		return execute(t, env, "", append([]string{"drift", root, "--recursive", "--format", "json"}, args...)...)
	}
	want := fleetFindings(drift("--jobs", "1").exits(2).report())
	wantEqual(t, "number of findings", len(want), (*fleetSize+2)/3)
	wantEqual(t, "--jobs 8", fleetFindings(drift("--jobs", "8").exits(2).report()), want)

	var shards []string
	for i := range 4 {
		shards = append(shards, filepath.Join(t.TempDir(), "shard.json"))
		if run := drift("--shard", fmt.Sprint(i, "/4"), "--output", shards[i]); run.code == 1 {
			t.Fatal(run.stderr)
		}
	}
	merge := func(files ...string) outcome {
		return offline(t, append([]string{"merge", "--format", "json"}, files...)...)
	}
	merged := merge(shards...).exits(2).report()
	wantEqual(t, "merged shards", fleetFindings(merged), want)
	wantEqual(t, "number of stacks", len(merged.Stacks), *fleetSize)
	merge(shards[1:]...).exits(1).complains("missing (4/4)")
	merge(append(shards, shards[1])...).exits(1).complains("shard 1/4 is repeated")
}

func TestMergeKeepsAReportWhole(t *testing.T) {
	t.Parallel()
	original := offline(t, awsArgs("audit", "normal")...).stdout
	wantEqual(t, "report", execute(t, nil, original, "merge", "-", "--format", "json").exits(0).stdout, original)
	execute(t, nil, strings.Replace(original, `"format_version": "1.`, `"format_version": "2.`, 1), "merge", "-").exits(1).complains("upgrade tfstrata")
	execute(t, nil, original[:len(original)/2], "merge", "-").exits(1).complains("line")
}

func TestAcrossStacks(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for name, s := range map[string]struct{ lineage, id, version, hash string }{
		"a": {"one", "vpc-0123456789", "5.0.0", "zh:aa"}, "b": {"two", "vpc-0123456789", "5.0.0", "zh:bb"},
		"c": {"three", "vpc-abcdef0123", "6.0.0", "zh:cc"}, "d": {"three", "vpc-abcdef0123", "6.0.0", "zh:cc"},
	} {
		files[name+"/main.tf"] = `resource "aws_vpc" "main" {}`
		files[name+"/.terraform.lock.hcl"] = fmt.Sprintf("provider \"registry.terraform.io/hashicorp/aws\" {\n  version = %q\n  hashes = [%q]\n}\n", s.version, s.hash)
		files[name+"/terraform.tfstate"] = fmt.Sprintf(`{"version":4,"serial":1,"lineage":%q,"resources":[{"mode":"managed","type":"aws_vpc","name":"main",
			"provider":"provider[\"registry.terraform.io/hashicorp/aws\"]","instances":[{"attributes":{"id":%q}}]}]}`, s.lineage, s.id)
	}
	root := folderOf(t, files)
	audit := func(args ...string) outcome {
		return offline(t, append([]string{"audit", root, "-R", "--offline", "--format", "json"}, args...)...).exits(0)
	}
	across := func(r *report.Report) (lines []string) {
		for _, line := range fleetFindings(r) {
			if words := strings.Fields(line); slices.Contains([]string{"provider-skew", "conflicting-hashes", "shared-lineage", "shared-object"}, words[1]) {
				lines = append(lines, words[0]+" "+words[1])
			}
		}
		return lines
	}
	want := []string{
		"a shared-object", "a conflicting-hashes", "a provider-skew", "b shared-object", "b conflicting-hashes", "b provider-skew",
		"c shared-lineage", "c provider-skew", "d shared-lineage", "d provider-skew",
	}
	wantEqual(t, "one run", across(audit().report()), want)
	workspaces := folderOf(t, map[string]string{
		".tfstrata.hcl": `stack "." { workspaces = ["default", "blue"] }`, "main.tf": files["a/main.tf"],
		"terraform.tfstate": files["a/terraform.tfstate"], "terraform.tfstate.d/blue/terraform.tfstate": files["b/terraform.tfstate"],
	})
	shared := findingsOf(offline(t, "audit", workspaces, "--offline", "--format", "json").stack(), "shared-object")
	wantEqual(t, "objects shared by workspaces from the settings", len(shared), 1)
	shards := folderOf(t, map[string]string{"1.json": audit("--shard", "1/2").stdout, "2.json": audit("--shard", "2/2").stdout})
	merged := offline(t, "merge", shards+"/1.json", shards+"/2.json", "--format", "json")
	wantEqual(t, "merged", across(merged.report()), want)
	if strings.Contains(merged.stdout, "vpc-") || strings.Contains(merged.stdout, "identities") {
		t.Error("ids or their digests are left in the report")
	}
	const gap = "another report manages the same objects"
	wantEqual(t, "a gap in merged shards", strings.Contains(merged.stdout, gap), false)
	parts := folderOf(t, map[string]string{"a.json": audit("--include", "a").stdout, "b.json": audit("--include", "b").stdout})
	offline(t, "merge", parts+"/a.json", parts+"/b.json", "--format", "json").shows(gap)
}

func TestPrometheus(t *testing.T) {
	t.Parallel()
	odd := folderOf(t, map[string]string{"a\"b\\c\nd": "{"})
	run := execute(t, []string{"SOURCE_DATE_EPOCH=1700000000"}, "", "drift", awsFixture+"/captured/plan-normal.json", odd+"/a\"b\\c\nd", "--format", "prometheus").exits(1)
	const good = `{command="drift",stack="` + awsFixture + `/captured/plan-normal.json",workspace=""`
	bad := `{command="drift",stack="` + odd + `/a\"b\\c\nd",workspace=""`
	for line, want := range map[string]bool{
		"tfstrata_complete" + good + "} 1\n":                                true,
		"tfstrata_drift" + good + `,class="deleted"} 2` + "\n":              true,
		"tfstrata_findings" + good + `,severity="error"} 6` + "\n":          true,
		"tfstrata_last_success_timestamp_seconds" + good + "} 1700000000\n": true,
		"tfstrata_complete" + bad + "} 0\n":                                 true,
		"tfstrata_drift" + bad:                                              false,
		"tfstrata_last_success_timestamp_seconds" + bad:                     false,
	} {
		if strings.Contains(run.stdout, line) != want {
			t.Errorf("%q: want present = %v in\n%s", line, want, run.stdout)
		}
	}
}
