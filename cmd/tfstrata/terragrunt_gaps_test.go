package main

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

func TestAPlanOnMocksIsNeitherCleanNorDrift(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	e := newEstate(t, bin, unitFiles(bin, localStates))
	e.apply("live/net", "live/app")
	withDependency := func(arguments string) *report.Stack {
		e.Write("live/app/terragrunt.hcl", strings.Replace(appUnit, `{ config_path = "../net" }`, "{\n  config_path = \"../net\"\n"+arguments+"\n}", 1))
		return e.json("drift", "live/app").exits(0).stack()
	}
	wantMocked := func(what string, s *report.Stack) {
		t.Helper()
		named := slices.ContainsFunc(s.NotChecked, func(gap string) bool { return strings.Contains(gap, "mock_outputs for dependency.net.outputs.zone") })
		if s.Status != report.StatusPartial || !named || len(s.Drift)+len(s.Pending)+len(s.Findings) > 0 {
			t.Errorf("%s: status %s, not checked %q, findings %v", what, s.Status, s.NotChecked, s.Findings)
		}
	}
	const mocks, merged = `mock_outputs = { zone = "mock", spare = "mock" }`, "\n" + `mock_outputs_merge_strategy_with_state = "shallow"`
	wantEqual(t, "mocks that are not needed", withDependency(mocks+merged).Status, report.StatusOK)
	wantMocked("skip_outputs", withDependency(mocks+"\nskip_outputs = true"))

	e.replace("modules/net/main.tf", `output "zone"`, `output "place"`)
	e.apply("live/net")
	wantMocked("a gap that is filled with no warning", withDependency(mocks+merged))

	e.Remove(".state/net")
	wantMocked("a dependency with no state", withDependency(mocks))
}

func TestAUnitThatDidNotRunIsNotClean(t *testing.T) {
	t.Parallel()
	const code, exclude = `resource "terraform_data" "x" {}`, "exclude {\n  if = true\n  actions = [%q]\n  no_run = %t\n}\n"
	outside := filepath.Join(t.TempDir(), "written.tf")
	files := map[string]string{
		"fine/terragrunt.hcl":      fmt.Sprintf(exclude, "apply", false),
		"excluded/terragrunt.hcl":  fmt.Sprintf(exclude, "all", false),
		"no-run/terragrunt.hcl":    fmt.Sprintf(exclude, "plan", true),
		"syntax/terragrunt.hcl":    `inputs = { password = "CANARY-1"`,
		"undefined/terragrunt.hcl": `inputs = { password = "CANARY-2${local.absent}" }`,
		"hook/terragrunt.hcl": `terraform {
  before_hook "login" {
    commands = ["plan"]
    execute  = ["sh", "-c", "echo CANARY-3; echo CANARY-4 >&2; exit 3"]
  }
}`,
		"writer/terragrunt.hcl": fmt.Sprintf("generate \"far\" {\n  path = %q\n  if_exists = \"overwrite\"\n  contents = \"\"\n}\n", outside),
	}
	for _, name := range slices.Collect(maps.Keys(files)) {
		files[filepath.Dir(name)+"/main.tf"] = code
	}
	e := newEstate(t, tftest.Tofu(t), files)
	e.apply("fine")

	run := e.json("drift", ".", "-R").exits(1)
	for name, cause := range map[string]string{
		"syntax": "terragrunt.hcl:1", "undefined": `attribute named "absent"`, "hook": `the hook "login"`, "writer": "would write outside the scratch copy",
	} {
		if s := run.stackNamed(name); s.Status != report.StatusIncomplete || len(s.Errors) != 1 || !strings.Contains(s.Errors[0], cause) || len(s.Drift) > 0 {
			t.Errorf("%s: status %s, errors %q; want %q", name, s.Status, s.Errors, cause)
		}
	}
	wantEqual(t, "the unit that ran", run.stackNamed("fine").Status, report.StatusOK)
	if _, err := os.Stat(outside); err == nil {
		t.Error("a generate block wrote outside the scratch copy")
	}
	e.ask("drift", ".", "-R", "--include", "fine", "--include", "excluded", "--include", "no-run").exits(0).
		shows("PARTIAL", "excluded: its exclude block", "no-run: its exclude block")
}

func TestWithoutTerragrunt(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, unitFiles(tftest.Binary{Name: "terraform"}, localStates))
	within(dir, offline(t, "drift", dir, "-R")).exits(0).shows("PARTIAL", "live/app: it is a Terragrunt unit, and terragrunt is not on PATH", "live/net: it is")
	offline(t, "drift", filepath.Join(dir, "live/net")).exits(1).complains("install Terragrunt 1.0 or later")

	old := folderOf(t, map[string]string{"terragrunt": "#!/bin/sh\necho \"$1\" >> \"$0.log\"\necho terragrunt version v0.77.22\n"})
	succeed(t, os.Chmod(filepath.Join(old, "terragrunt"), 0o755))
	execute(t, []string{"PATH=" + old}, "", "drift", filepath.Join(dir, "live/net")).exits(1).complains("is not Terragrunt 1.0 or later")
	wantEqual(t, "what an old one was asked", fileText(t, filepath.Join(old, "terragrunt.log")), "--version\n")
}

// An S3 and an STS on loopback, which have a role and no bucket.
func TestTerragruntAssumesItsRoleAndNeverBootstraps(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("Action") == "AssumeRole" {
			fmt.Fprint(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASSUMED</AccessKeyId><SecretAccessKey>CANARY-key</SecretAccessKey>`+
				`<SessionToken>CANARY-token</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, fmt.Sprint(r.Method, " in the role: ", strings.Contains(r.Header.Get("Authorization"), "=ASSUMED/")))
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, "<Error><Code>NoSuchBucket</Code></Error>")
	}))
	t.Cleanup(server.Close)
	bin := tftest.Tofu(t)
	files := unitFiles(bin, fmt.Sprintf(`backend = "s3"
  config = {
    bucket = "absent", key = "${path_relative_to_include()}.tfstate", region = "us-east-1", endpoints = { s3 = %[1]q, sts = %[1]q }, use_path_style = true
    skip_credentials_validation = true, skip_requesting_account_id = true, skip_metadata_api_check = true
  }`, server.URL))
	files["live/root.hcl"] += `iam_role = "arn:aws:iam::123456789012:role/reader"`
	e := newEstate(t, bin, files)
	e.Env = append(e.Env, "AWS_ACCESS_KEY_ID=fake", "AWS_SECRET_ACCESS_KEY=fake", "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL="+server.URL,
		"TG_BACKEND_BOOTSTRAP=true", "TG_INPUTS_DEBUG=true", "TG_DOWNLOAD_DIR="+filepath.Join(e.Dir, "downloads"))
	e.json("drift", "live", "-R").exits(1).complains("live/net: ", "live/app: the outputs of a dependency cannot be read", "bucket does not exist")
	mu.Lock()
	defer mu.Unlock()
	wantEqual(t, "requests", slices.Compact(requests), []string{"GET in the role: true"})
}

func TestAnInputThatTheModuleLacksIsStillASecret(t *testing.T) {
	t.Parallel()
	e := newEstate(t, tftest.Tofu(t), map[string]string{
		"unit/main.tf":        "variable \"motd\" {}\nresource \"terraform_data\" \"x\" { input = var.motd }\n",
		"unit/terragrunt.hcl": "locals { t = \"CANARY-of-a-unit\" }\ninputs = { api_token = local.t, motd = \"use ${local.t}\" }\n",
	})
	e.apply("unit")
	for _, offline := range []string{"--offline=false", "--offline"} {
		execute(t, e.Env, "", "query", ".[].attributes.input", filepath.Join(e.Dir, "unit"), offline).exits(0).shows("(sensitive)")
	}
}
