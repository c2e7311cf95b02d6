package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// maskPositions returns the entry and position that mask each drifted object.
func maskPositions(s *report.Stack) map[string]string {
	masks := map[string]string{}
	for _, entry := range s.Drift {
		if entry.MaskedBy != nil {
			masks[entry.Address] = entry.MaskedBy.Rule + " " + entry.MaskedBy.String()
		}
	}
	return masks
}

func TestAuditGivesAllFourAnswers(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{
			"versions.tf": tftest.Providers,
			"main.tf": `resource "fixture_object" "db" {
  name     = "db"
  size     = 1
  password = "CANARY-old"
  tags     = { Owner = "team", Scan = "never" }
  lifecycle { ignore_changes = [tags["Scan"]] }
}
resource "fixture_object" "alarm" { name = "alarm" }
data "fixture_object" "db" { name = fixture_object.db.name }`,
			"bucket.tf": `resource "fixture_object" "old" { name = "bucket" }`,
			"legacy.tf": `resource "fixture_object" "net" { name = "net" }
resource "terraform_data" "vm" { input = fixture_object.net.id }`,
		})
		s.Apply()
		s.Run("taint", "terraform_data.vm")
		s.Remove("legacy.tf")
		s.Write("bucket.tf", "resource \"fixture_object\" \"new\" { name = \"bucket\" }\n"+movedBlock("fixture_object.old", "fixture_object.new"))
		s.Delete("alarm")
		s.Edit("db", func(o map[string]any) {
			o["size"], o["password"], o["tags"] = 2, "CANARY-new", map[string]string{"Owner": "team", "Scan": "today"}
		})

		got := live(t, bin, s, "audit").exits(0).stack()
		wantEqual(t, "not checked", got.NotChecked, []string{})
		wantEqual(t, "counts", *got.State.Counts, report.Counts{Managed: 5, Data: 1, Tainted: 1})
		wantEqual(t, "writer", *got.State.TerraformVersion, got.Binary.Version)
		wantEqual(t, "destroy", destroyLines(got), []string{"1 terraform_data.vm block-deleted []", "2 fixture_object.net block-deleted [terraform_data.vm]"})
		p := got.Lock.Providers[0]
		wantEqual(t, "provider", fmt.Sprintln(p.Address, p.Version, p.Constraints, p.Schemes, len(p.Resources)), tftest.ProviderAddress+" 1.0.0 ~> 1.0 map[h1:1] 5\n")
		wantEqual(t, "drift", verdicts(got), []string{
			"fixture_object.alarm  deleted creates",
			"fixture_object.db password unmasked reverts",
			"fixture_object.db size unmasked reverts",
			`fixture_object.db tags["Scan"] masked keeps`,
		})
		wantEqual(t, "masks", maskPositions(got), map[string]string{"fixture_object.db": `tags["Scan"] main.tf:6`})
		wantEqual(t, "values", fmt.Sprint(got.Drift[3].Recorded.JSON, " ", got.Drift[3].Actual.JSON), "never today")
	})
}

// sizedObject is a resource whose third line is free for a lifecycle block.
func sizedObject(name, third string) string {
	return fmt.Sprintf("resource \"fixture_object\" %[1]q {\n  name = %[1]q\n  %s\n  size = 1\n}\n", name, third)
}

// gitModule commits the files of a module, and returns its source address.
func gitModule(t *testing.T, env []string, files map[string]string) string {
	t.Helper()
	dir := tftest.NewStack(t, tftest.Binary{}, files).Dir
	commitAll(t, dir, env)
	return "git::file://" + filepath.ToSlash(dir)
}

func TestMasksAreFoundInEveryKindOfFile(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{
			"versions.tf": tftest.Providers,
			"json.tf.json": `{"resource": {"fixture_object": {"json": {
  "name": "json", "size": 1,
  "lifecycle": {"ignore_changes": ["size"]}}}}}`,
			"base.tf":          sizedObject("overridden", ""),
			"base_override.tf": "resource \"fixture_object\" \"overridden\" {\n  lifecycle { ignore_changes = [size] }\n}",
			// OpenTofu reads the second in place of the first.
			"dialect.tf":           sizedObject("dialect", `lifecycle { ignore_changes = ["size"] }`),
			"dialect.tofu":         "\n" + sizedObject("dialect", "lifecycle { ignore_changes = all }"),
			"../local/versions.tf": tftest.Providers,
			"../local/main.tf":     sizedObject("local", "lifecycle { ignore_changes = [size] }"),
		})
		source := gitModule(t, s.Env, map[string]string{"versions.tf": tftest.Providers, "main.tf": sizedObject("remote", "lifecycle { ignore_changes = all }")})
		s.Write("modules.tf", fmt.Sprintf("module \"local\" { source = \"../local\" }\nmodule \"remote\" { source = %q }\n", source))
		s.Apply()
		for _, name := range []string{"json", "overridden", "dialect", "local", "remote"} {
			s.Edit(name, func(o map[string]any) { o["size"] = 2 })
		}
		want := map[string]string{
			"fixture_object.json":                 "size json.tf.json:3",
			"fixture_object.overridden":           "size base_override.tf:2",
			"fixture_object.dialect":              map[string]string{"terraform": `"size" dialect.tf:3`, "tofu": "all dialect.tofu:4"}[bin.Name],
			"module.local.fixture_object.local":   "size ../local/main.tf:3",
			"module.remote.fixture_object.remote": "all .terraform/modules/remote/main.tf:3",
		}
		wantEqual(t, "initialised", maskPositions(live(t, bin, s, "drift", "--fail-on", "never").exits(0).stack()), want)
		s.Remove(".terraform")
		wantEqual(t, "fresh clone", maskPositions(untouched(t, bin, s, "drift", "--fail-on", "never").exits(0).stack()), want)
	})
}

func TestAuditHonoursWorkspacesAndVariables(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{
			"main.tf":  "variable \"n\" { default = 3 }\nresource \"terraform_data\" \"a\" { count = var.n }",
			"n.tfvars": "n = 1",
		})
		s.Apply()
		s.Run("workspace", "new", "big")
		s.Run("apply", "-auto-approve", "-var=n=4")
		summary := func(args ...string) string {
			got := live(t, bin, s, "audit", args...).exits(0).stack()
			return fmt.Sprintf("%s loses %d of %d", got.Workspace, len(got.Destroy.Objects), got.State.Counts.Managed)
		}
		wantEqual(t, "the selected workspace", summary("--var-file", filepath.Join(s.Dir, "n.tfvars")), "big loses 3 of 4")
		s.Env = append(s.Env, "TF_WORKSPACE=default", "TF_VAR_n=2")
		wantEqual(t, "the environment", summary(), "default loses 1 of 3")
		wantEqual(t, "flags", summary("--workspace", "big", "--var", "n=0"), "big loses 4 of 4")
	})
}
