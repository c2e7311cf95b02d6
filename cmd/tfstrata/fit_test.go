package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// savedPlan plans a stack, and returns the file with the plan's JSON.
func savedPlan(t *testing.T, s *tftest.Stack, flags ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "plan")
	s.Run(append([]string{"plan", "-out=" + file}, flags...)...)
	succeed(t, os.WriteFile(file+".json", []byte(s.Run("show", "-json", file)), 0o600))
	return file + ".json"
}

const plannedCode = `
variable "size" { default = 1 }
locals {
  names = ["a", "b"]
  note  = "first"
}
resource "fixture_object" "a" {
  name        = "a"
  size        = var.size
  zone        = "z-${var.size}"
  description = local.note
  password    = "CANARY-planned"
  ports       = [443, 80]
  disk { size = 10 }
  dynamic "disk" {
    for_each = local.names
    content { kind = disk.value }
  }
}
resource "terraform_data" "each" {
  for_each = toset(local.names)
  input    = { key = each.key, of = fixture_object.a.id }
}
module "m" {
  source = "./m"
  tier   = "gold"
}
`

func TestAPlanOfOtherCodeIsRefused(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := applied(t, bin, plannedCode, "m/main.tf", "variable \"tier\" {}\nresource \"terraform_data\" \"x\" { input = var.tier }\n")
		normal, refresh := savedPlan(t, s), savedPlan(t, s, "-refresh-only")
		schema := folderOf(t, map[string]string{"schema.json": s.Run("providers", "schema", "-json")}) + "/schema.json"
		check := func(args ...string) outcome {
			return offline(t, append([]string{"check", s.Dir, "--offline", "--strict", "--format", "json", "--plan", normal}, args...)...)
		}
		wantEqual(t, "a plan that fits", check("--schema", schema).exits(0).stack().Status, report.StatusOK)
		for _, edit := range [][3]string{
			{`"terraform_data" "each"`, `"terraform_data" "every"`, "it has a block terraform_data.each, which the code does not"},
			{`module "m" {`, "resource \"terraform_data\" \"new\" {}\nmodule \"m\" {", "it has no block terraform_data.new"},
			{"CANARY-planned", "CANARY-edited", "its password of fixture_object.a"},
			{"ports       = [443, 80]", "", "its ports of fixture_object.a"},
			{"size = 10", "size = 20", "its disk of fixture_object.a"},
			{"description = local.note", "description = var.size", "its description of fixture_object.a"},
			{`"gold"`, `"silver"`, "its tier of module.m"},
			{"default = 1", "default = 2", "its default of var.size"},
			{`["a", "b"]`, `["a"]`, `it has terraform_data.each["b"], which the code does not make`},
			{`["a", "b"]`, `["a", "b", "c"]`, `it lacks terraform_data.each["c"]`},
			{`"first"`, `"second"`, "another description"},
			{`"z-${`, `"y-${`, "another zone"},
		} {
			s.Write("main.tf", strings.Replace(plannedCode, edit[0], edit[1], 1))
			refused := check("--schema", schema).failsOnce("the plan does not fit", edit[2])
			wantEqual(t, "changes from a refused plan", len(refused.Pending), 0)
			offline(t, "drift", s.Dir, "--offline", "--plan", refresh).exits(0) // no edit outdates a refresh
		}
		check().exits(0).shows(`"partial"`, "whether the plan is of this code") // with no schema, the provider may have respelled it

		other := folderOf(t, map[string]string{"main.tf": `resource "terraform_data" "unrelated" {}`})
		offline(t, "drift", other, "--offline", "--plan", refresh).exits(1).complains("the refresh-only plan does not fit: it has a block")
	})
}

func TestAPlanOfAnotherStateIsRefused(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := applied(t, bin, block("a", "size = 1")+block("gone")+block("old")+block("taken"))
		s.Run("state", "rm", "fixture_object.taken")
		s.Write("main.tf", block("a", "size = 1")+block("gone")+named("new", "old")+block("taken")+
			"moved {\n  from = fixture_object.old\n  to = fixture_object.new\n}\nimport {\n  to = fixture_object.taken\n  id = \"obj-taken\"\n}\n")
		setOutside(s, "a", "size", 2)
		s.Delete("gone")
		plans := []string{savedPlan(t, s), savedPlan(t, s, "-refresh-only")}
		var compact bytes.Buffer
		succeed(t, json.Compact(&compact, []byte(fileText(t, filepath.Join(s.Dir, "terraform.tfstate")))))
		state := compact.String()
		for _, plan := range plans {
			drift := func(text string) outcome {
				s.Write("terraform.tfstate", text)
				return offline(t, "drift", s.Dir, "--offline", "--plan", plan, "--format", "json")
			}
			drift(state).exits(2)
			drift(strings.Replace(state, `"size":1`, `"size":null`, 1)).failsOnce("started with another size of fixture_object.a than the state has")
			drift(strings.Replace(state, `"name":"gone",`, `"name": "extra",`, 1)).failsOnce("the state has fixture_object.extra, and the plan started without it")
			drift(strings.Replace(state, `"schema_version"`, `"status": "tainted", "schema_version"`, 1)).failsOnce("fixture_object.a is tainted")
			drift(snapshotText(9, "l")).failsOnce("the plan started with fixture_object.a, which the state does not have")
		}
	})
}

func TestTwoPlansOfDifferentStatesAreRefused(t *testing.T) {
	t.Parallel()
	plan := awsFixture + "/captured/plan-"
	offline(t, "drift", plan+"refresh-only.json", "--plan", plan+"normal-after-refresh-only-apply.json").exits(1).complains("than the normal plan has")
}

func TestStateIsPlannedAgainst(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		s := applied(t, bin, backend.Block()+block("a", "size = 1", "lifecycle { ignore_changes = [size] }")+block("b"))
		candidate := backend.State()
		s.Run("state", "rm", "fixture_object.b")
		s.Delete("b")
		setOutside(s, "a", "size", 2)
		want := []string{"fixture_object.a size masked keeps", "fixture_object.b  deleted creates"}
		file := folderOf(t, map[string]string{"candidate": candidate, "shown": s.Run("show", "-json")})

		backend.SetState("this state was clobbered")
		backend.Reset()
		files := tftest.HashTree(t, s.Dir)
		wantEqual(t, "drift", verdicts(live(t, bin, s, "drift", "--state", file+"/candidate").exits(2).stack()), want)
		piped := execute(t, s.Env, candidate, "drift", s.Dir, "--binary", bin.Path, "--state", "-", "--format", "json")
		wantEqual(t, "drift from a pipe", verdicts(piped.exits(2).stack()), want)
		live(t, bin, s, "drift", "--state", file+"/shown").failsOnce("cannot plan against")
		wantEqual(t, "the stack's files", tftest.HashTree(t, s.Dir), files)
		s.Remove(".terraform")
		wantEqual(t, "drift on a fresh clone", verdicts(live(t, bin, s, "drift", "--state", file+"/candidate").exits(2).stack()), want)
		wantEqual(t, "requests to the backend", backend.Requests(), nil)
	})
}

func TestASkippedStackMakesTheRunPartial(t *testing.T) {
	t.Parallel()
	const code, state = `resource "terraform_data" "a" { count = 0 }`, `{"version": 4, "serial": 1, "lineage": "l", "resources": []}`
	dir := folderOf(t, map[string]string{
		"app/main.tf": code, "app/terraform.tfstate": state, "modules/unused/main.tf": code,
		"app/tests/a.tftest.hcl":    "run \"setup\" {\n  module {\n    source = \"./testing/setup\"\n  }\n}\n",
		"app/testing/setup/main.tf": code, "app/tests/loader/main.tf": code,
		"platform/all.tfcomponent.hcl": "component \"net\" {\n  source = \"../parts/net\"\n}\n", "parts/net/main.tf": code,
	})
	run := func(args ...string) outcome {
		return offline(t, append([]string{"state", dir, "-R", "--offline"}, args...)...).exits(0)
	}
	r := run("--format", "json").report()
	wantEqual(t, "stacks, status and verdict", fmt.Sprint(len(r.Stacks), " ", r.Status, ": ", r.Verdict), "1 partial: nothing to act on; 1 stack skipped")
	run().shows("PARTIAL: nothing to act on; 1 stack skipped", "it is a Terraform Stack")
	run("--format", "prometheus").shows(`tfstrata_skipped_stacks{command="state"} 1`, `tfstrata_run_status{command="state",status="partial"} 1`, `platform",workspace=""} 1`)
	wantEqual(t, "status with only a child module skipped", run("--format", "json", "--exclude", "platform").report().Status, report.StatusOK)
}

func TestStateIsPlannedAgainstInAWorkspaceAndWithDeep(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := applied(t, bin, "")
		s.Run("workspace", "new", "eu")
		s.Write("main.tf", block("peer")+named("a", "${terraform.workspace}", "description = fixture_object.peer.id", "lifecycle { ignore_changes = [description] }"))
		s.Apply()
		setOutside(s, "eu", "description", "outside")
		s.Apply()
		const stored = "terraform.tfstate.d/eu/terraform.tfstate"
		plan, candidate := savedPlan(t, s), folderOf(t, map[string]string{"state": fileText(t, filepath.Join(s.Dir, stored))})+"/state"
		s.Write(stored, "this state was clobbered")
		s.Remove(".terraform")
		for _, flags := range [][]string{nil, {"--plan", plan}} {
			found := live(t, bin, s, "drift", append(flags, "--workspace", "eu", "--state", candidate, "--deep")...).exits(0).stack()
			wantEqual(t, fmt.Sprint("the code's values with ", flags), codeValues(found), map[string]string{"fixture_object.a description": `"obj-peer"`})
		}
	})
}
