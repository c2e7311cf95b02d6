package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

const (
	netModule = `variable "zone" {}
resource "fixture_object" "vpc" {
  name = "vpc"
  zone = var.zone
  tags = { Team = "net" }
  lifecycle { ignore_changes = [tags] }
}
resource "fixture_object" "gateway" {
  name      = "gateway"
  parent_id = fixture_object.vpc.id
}
output "vpc_id" { value = fixture_object.vpc.id }
output "zone" { value = fixture_object.vpc.zone }
`
	appModule = `variable "size" {}
variable "password" { sensitive = true }
variable "zone" { default = "" }
resource "fixture_object" "web" {
  name        = "web"
  size        = var.size
  password    = var.password
  description = var.zone
}
`
	includeRoot = `include "root" { path = find_in_parent_folders("root.hcl") }` + "\n"
	netUnit     = includeRoot + `terraform { source = "../../modules//net" }
inputs = {
  zone = "zone-a"
}
`
	appUnit = includeRoot + `terraform {
  source = "${get_repo_root()}/modules/app"
  extra_arguments "sizes" {
    commands           = get_terraform_commands_that_need_vars()
    required_var_files = ["${get_terragrunt_dir()}/size.tfvars"]
  }
}
dependency "net" { config_path = "../net" }
inputs = {
  zone     = dependency.net.outputs.zone
  password = "CANARY-input"
}
`
	localStates = `backend = "local"
  config  = { path = "${get_repo_root()}/.state/${path_relative_to_include()}/terraform.tfstate" }`
)

// unitFiles returns two units, of which app reads net. The state is given as the inside of a remote_state block.
func unitFiles(bin tftest.Binary, state string) map[string]string {
	return map[string]string{
		"live/root.hcl": fmt.Sprintf(`terraform_binary = %q
remote_state {
  %s
  generate = { path = "backend.tf", if_exists = "overwrite" }
}
generate "providers" {
  path      = "providers.tf"
  if_exists = "overwrite"
  contents  = <<EOT
%sEOT
}
`, bin.Name, state, tftest.Providers),
		"live/net/terragrunt.hcl": netUnit, "modules/net/main.tf": netModule,
		"live/app/terragrunt.hcl": appUnit, "modules/app/main.tf": appModule, "live/app/size.tfvars": "size = 2\n",
	}
}

// twins returns the same two stacks as units and as plain root modules, with their states on loopback.
func twins(t *testing.T, bin tftest.Binary) (units, plain estate, backends []*tftest.HTTPBackend) {
	for range 4 {
		backends = append(backends, tftest.NewHTTPBackend(t))
	}
	address := fmt.Sprintf(`{ net = %q, app = %q }[path_relative_to_include()]`, backends[0].URL, backends[1].URL)
	units = newEstate(t, bin, unitFiles(bin, fmt.Sprintf("backend = \"http\"\n  config = { address = %[1]s, lock_address = %[1]s, unlock_address = %[1]s }", address)))
	plain = newEstate(t, bin, map[string]string{
		"live/net/main.tf": netModule, "live/net/terraform.tfvars": `zone = "zone-a"`, "live/net/setup.tf": tftest.Providers + backends[2].Block(),
		"live/app/main.tf":          strings.Replace(appModule, "var.zone", "data.terraform_remote_state.net.outputs.zone", 1),
		"live/app/terraform.tfvars": "size = 2\npassword = \"CANARY-input\"\n",
		"live/app/setup.tf": tftest.Providers + backends[3].Block() +
			fmt.Sprintf("data \"terraform_remote_state\" \"net\" {\n  backend = \"http\"\n  config = { address = %q }\n}\n", backends[2].URL),
	})
	return units, plain, backends
}

// judgements returns all that a report concludes, less where the code stands and how the stacks are joined.
func judgements(r *report.Report) (lines []string) {
	for _, s := range r.Stacks {
		own := slices.Concat([]string{fmt.Sprint("status ", s.Status, " with ", s.Binary.Product)}, verdicts(s), s.NotChecked, s.PendingOutputs)
		for _, f := range s.Findings {
			own = append(own, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Address, " ", f.Path))
		}
		for _, p := range s.Pending {
			own = append(own, fmt.Sprint(p.Action, " ", p.Address, " ", p.Cause, " ", p.Paths, " ", p.FromStack))
		}
		for _, read := range s.Reads {
			own = append(own, "reads "+read.Output+" of "+read.Stack)
		}
		for _, move := range s.Moves {
			own = append(own, "moved "+move.From+" "+move.To)
		}
		if s.Destroy != nil {
			own = append(own, destroyLines(s)...)
		}
		for _, line := range own {
			lines = append(lines, s.Name+": "+line)
		}
	}
	return lines
}

func TestUnitsAreJudgedAsTheirPlainTwins(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		units, plain, backends := twins(t, bin)
		both := []estate{units, plain}
		agree := func(want []string, command string, args ...string) outcome {
			t.Helper()
			for _, b := range backends {
				b.Reset()
			}
			got, twin := units.json(command, "live", append(args, "-R")...), plain.json(command, "live", append(args, "-R", "--binary", bin.Path)...)
			lines := judgements(got.exits(twin.code).report())
			wantEqual(t, command, lines, judgements(twin.report()))
			for _, line := range want {
				if !slices.Contains(lines, line) {
					t.Errorf("%s lacks %q:\n%s", command, line, strings.Join(lines, "\n"))
				}
			}
			for _, b := range backends {
				wantEqual(t, "requests", slices.Compact(b.Requests()), []string{"GET"})
			}
			return got
		}
		for _, e := range both {
			e.apply("live/net", "live/app")
			e.Edit("vpc", func(o map[string]any) { o["tags"] = map[string]any{"Team": "other"} })
			e.Edit("web", func(o map[string]any) { o["size"], o["password"] = 9, "CANARY-by-hand" })
		}
		audit := agree([]string{`live/net: fixture_object.vpc tags["Team"] masked keeps`, "live/app: fixture_object.web size unmasked reverts", "live/app: reads zone of live/net"}, "audit")
		wantEqual(t, "the rule's place", audit.stackNamed("live/net").Ignores[0].String(), "../../modules/net/main.tf:6")
		wantEqual(t, "the read", readLines(audit.stackNamed("live/app")), []string{"live/net zone terragrunt.hcl:11"})

		// What follows is as on a fresh clone, which has no working copies.
		units.Remove("live/net/.terragrunt-cache")
		units.Remove("live/app/.terragrunt-cache")
		units.replace("live/net/terragrunt.hcl", "zone-a", "zone-b")
		plain.replace("live/net/terraform.tfvars", "zone-a", "zone-b")
		units.replace("modules/net/main.tf", `"fixture_object" "gateway"`, `"fixture_object" "router"`)
		plain.replace("live/net/main.tf", `"fixture_object" "gateway"`, `"fixture_object" "router"`)
		check := agree([]string{"live/net: moved fixture_object.gateway fixture_object.router", "live/net: warning output-in-use output.zone "}, "check", "--base", "HEAD")
		wantEqual(t, "places", findingsAt(check.stackNamed("live/net"), "destroy", "output-in-use"), []string{
			"warning destroy fixture_object.vpc terragrunt.hcl:4", "warning output-in-use output.zone ../../modules/net/main.tf:13",
		})

		for _, e := range both {
			e.Edit("web", func(o map[string]any) { o["size"], o["password"] = 2, "CANARY-input" })
			e.apply("live/net")
		}
		agree([]string{"live/app: warning input-changed fixture_object.web ", "live/app: update fixture_object.web input [description] live/net"}, "drift")
	})
}

func TestUnitsInEveryPartOfARun(t *testing.T) {
	t.Parallel()
	bin := tftest.Tofu(t)
	files := unitFiles(bin, localStates)
	files["catalog/thing/terragrunt.hcl"] = `include "root" { path = "${get_repo_root()}/live/root.hcl" }
inputs = { name = values.name }
`
	files["catalog/thing/main.tf"] = "variable \"name\" {}\nresource \"fixture_object\" \"thing\" { name = var.name }\n"
	files["live/things/terragrunt.stack.hcl"] = `unit "one" {
  source = "../../catalog/thing"
  path   = "one"
  values = { name = "one" }
}
`
	e := newEstate(t, bin, files)
	e.apply("live/net", "live/app")
	e.run("live/things", "stack", "run", "apply")
	e.Remove("live/things/.terragrunt-stack")
	e.Edit("one", func(o map[string]any) { o["size"] = 3 })
	const generated = "live/things/.terragrunt-stack/one"
	drifted := []string{"fixture_object.thing size unmasked reverts"}

	wantEqual(t, "stacks", e.ask("drift", ".", "-R", "--list").exits(0).stdout, "live/app\nlive/net\n"+generated+"\n")
	wantEqual(t, "a stack file as the target", verdicts(e.json("drift", "live/things").exits(2).stackNamed(generated)), drifted)

	history, shards := t.TempDir(), []string{"merge", "--format", "json"}
	for _, shard := range []string{"1/2", "2/2"} {
		shards = append(shards, filepath.Join(t.TempDir(), "shard.json"))
		e.json("drift", "live", "-R", "--shard", shard, "--history", history, "--fail-on", "never", "--output", shards[len(shards)-1]).exits(0)
	}
	merged := within(e.Dir, offline(t, append(shards, "--fail-on", "warning")...)).exits(2)
	wantEqual(t, "merged stacks", len(merged.report().Stacks), 3)
	wantEqual(t, "merged drift", verdicts(merged.stackNamed(generated)), drifted)
	e.json("drift", "live/things", "--history", history, "--new-only").exits(0)

	bundle := filepath.Join(t.TempDir(), "bundle")
	e.ask("capture", "live/app", "--output", bundle).exits(0)
	live, replayed := e.json("audit", "live/app").exits(0), within(e.Dir, offline(t, "audit", bundle, "--format", "json")).exits(0)
	wantEqual(t, "the bundle", judgements(replayed.report()), judgements(live.report()))
	wantEqual(t, "its reads", readLines(replayed.stack()), readLines(live.stack()))

	e.Write(".tfstrata.hcl", "accept {\n  stack = \"live/things/**\"\n  rule = \"drift-unmasked\"\n  reason = \"It scales.\"\n}\n")
	e.json("drift", "live/things").exits(0).shows("It scales.")
}

func TestBaseOfAUnitWithARemoteSource(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	catalog := newEstate(t, bin, map[string]string{"net/main.tf": netModule})
	git := func(args ...string) {
		runIn(t, catalog.Dir, catalog.Env, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	git("tag", "v1")
	catalog.replace("net/main.tf", `"fixture_object" "gateway"`, `"fixture_object" "router"`)
	catalog.replace("net/main.tf", `output "zone"`, `output "place"`)
	git("commit", "-am", "Rename")
	git("tag", "v2")

	files := unitFiles(bin, localStates)
	files["live/net/terragrunt.hcl"] = strings.Replace(netUnit, "../../modules//net", "git::file://"+filepath.ToSlash(catalog.Dir)+"//net?ref=v1", 1)
	e := newEstate(t, bin, files)
	e.apply("live/net")
	e.replace("live/net/terragrunt.hcl", "ref=v1", "ref=v2")
	s := e.json("check", "live/net", "--base", "HEAD").exits(2).stack()
	wantEqual(t, "findings", findingsAt(s, "rename-without-moved", "output-in-use"), []string{
		"error rename-without-moved fixture_object.gateway terragrunt.hcl:2", "error output-in-use output.zone terragrunt.hcl:2",
	})
	alone := e.json("check", "live/net", "--base", "HEAD", "--code-only")
	if s := alone.stack(); s.Status == report.StatusOK {
		t.Errorf("code that was not fetched is called clean:\n%s", alone.stdout)
	}
}

func TestTerragruntChoosesTheBinaryAndTheVariables(t *testing.T) {
	t.Parallel()
	hookLog := filepath.Join(t.TempDir(), "hooks")
	e := newEstate(t, tftest.Tofu(t), map[string]string{
		"unit/main.tf": `variable "a" {}
variable "b" {}
variable "c" {}
variable "d" { type = list(string) }
variable "e" { default = "not null" }
resource "terraform_data" "x" { input = [var.a, var.b, var.c, var.d, var.e] }
`,
		"unit/terragrunt.hcl": fmt.Sprintf(`terraform {
  extra_arguments "more" {
    commands  = get_terraform_commands_that_need_vars()
    arguments = ["-var", "a=flag", "-lock-timeout=1m"]
    env_vars  = { TF_VAR_b = "environment" }
  }
  before_hook "note" {
    commands = ["plan"]
    execute  = ["sh", "-c", "echo before >> %[1]s; touch ${get_terragrunt_dir()}/litter"]
  }
  after_hook "note" {
    commands = ["plan"]
    execute  = ["sh", "-c", "echo after >> %[1]s"]
  }
}
inputs = { a = "input", c = get_terragrunt_dir(), d = [run_cmd("--terragrunt-quiet", "git", "rev-parse", "HEAD")], e = null }
`, hookLog),
	})
	e.apply("unit")
	s := e.json("drift", "unit", "--plans", "normal").exits(0).stack()
	wantEqual(t, "status, binary and changes", fmt.Sprint(s.Status, " ", s.Binary.Product, " ", len(s.Pending)), "ok OpenTofu 0")
	wantEqual(t, "hooks", fileText(t, hookLog), "before\nafter\n")

	e.Env = append(e.Env, "TG_TF_PATH=terraform")
	wantEqual(t, "with TG_TF_PATH", e.json("drift", "unit").exits(0).stack().Binary.Product, "Terraform")
	wantEqual(t, "with --binary", e.json("drift", "unit", "--binary", "tofu").exits(0).stack().Binary.Product, "OpenTofu")

	succeed(t, os.RemoveAll(filepath.Join(e.Dir, ".git")))
	e.replace("unit/terragrunt.hcl", `run_cmd("--terragrunt-quiet", "git", "rev-parse", "HEAD")`, `"edited"`)
	pending := e.json("drift", "unit", "--binary", "tofu", "--plans", "normal").stack().Pending
	if len(pending) != 1 || pending[0].Cause != "code" {
		t.Errorf("an edited input, outside a repository, gives %+v", pending)
	}
}
