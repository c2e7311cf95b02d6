package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

func TestABinaryPlanIsReadInItsStack(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + `
resource "fixture_object" "a" {
  name     = "a"
  size     = 1
  password = "CANARY-first"
}`})
		s.Apply()
		s.Edit("a", func(o map[string]any) { o["size"], o["password"] = 2, "CANARY-second" })
		s.Run("plan", "-out=tfplan")
		s.Edit("a", func(o map[string]any) { o["size"], o["password"] = 1, "CANARY-first" }) // only the saved plan has the drift
		plan, before := filepath.Join(s.Dir, "tfplan"), tftest.HashTree(t, s.Dir)
		want := []string{"fixture_object.a password unmasked reverts", "fixture_object.a size unmasked reverts"}

		wantEqual(t, "with --plan", verdicts(live(t, bin, s, "drift", "--plan", plan).exits(2).stack()), want)
		wantEqual(t, "as the target", verdicts(execute(t, s.Env, "", "drift", plan, "--json", "--binary", bin.Path).exits(2).stack()), want)
		wantEqual(t, "the stack's files", tftest.HashTree(t, s.Dir), before)
		live(t, bin, s, "drift", "--plan", plan, "--offline").failsOnce("binary plan file", "without --offline")

		other := tftest.Tofu(t)
		if other.Path == bin.Path {
			other = tftest.Terraform(t)
		}
		live(t, other, s, "drift", "--plan", plan).failsOnce("this binary cannot read the plan file", "--binary")
	})
}

func TestAnEncryptedPlanIsReadInItsStack(t *testing.T) {
	t.Parallel()
	bin := tftest.Tofu(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": `
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = "CANARY-sixteen-letters"
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    plan { method = method.aes_gcm.m }
  }
}
resource "terraform_data" "a" {}`})
	s.Apply()
	s.Run("plan", "-replace=terraform_data.a", "-out=tfplan")
	got := live(t, bin, s, "order", "--plan", filepath.Join(s.Dir, "tfplan")).exits(0).stack()
	wantEqual(t, "replaced objects", len(got.Destroy.Replaced), 1)
}

func TestVerboseLogsEachStep(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": `resource "terraform_data" "a" {}`})
	s.Apply()
	wantEqual(t, "stderr without it", live(t, bin, s, "drift").exits(0).stderr, "")
	live(t, bin, s, "drift", "--verbose", "--plans", "both").exits(0).complains("s] Planning (refresh only)\n", "s] Reading the plan\n").report()

	missing := filepath.Join(s.Dir, "missing")
	live(t, bin, s, "drift", missing, "--verbose").exits(1).complains(s.Dir+": Planning (refresh only)\n", s.Dir+": Done (", missing+": Failed (")
}

func TestAMistakeInTheCodeIsNotBlamedOnAccess(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + `resource "fixture_object" "b" { name = "b" }`})
		s.Apply()
		for mistake, want := range map[string]string{
			"removed {\n  from = terraform_data.a[0]\n}":                                           "not allowed (mistake.tf:2)",
			`output "o" { value = var.credentials }`:                                               "undeclared input variable",
			`locals { key = rsadecrypt("YQ==", "b") }` + "\n" + `output "o" { value = local.key }`: "mistake.tf:1",
			`provider "fixture" { credentials = 1 }`:                                               "Unsupported argument",
		} {
			s.Write("mistake.tf", mistake)
			stderr := live(t, bin, s, "check").exits(1).complains(want).stderr
			if blame := regexp.MustCompile(`backend cannot be read|credentials are missing|cannot be decrypted`).FindString(stderr); blame != "" {
				t.Errorf("%s is reported as %q", mistake, blame)
			}
		}
	})
}

func TestJSONBehindALogIsExplained(t *testing.T) {
	t.Parallel()
	plan, state := fileText(t, "../../fixtures/demo/capture/plan.json"), fileText(t, "../../fixtures/demo/capture/state.json")
	const terragrunt = "10:04:05.678 INFO   terraform: token CANARY-logged\n"
	for text, want := range map[string][]string{
		"[command]/opt/terraform-bin show -json CANARY\n" + plan:            {"line 1: the echo of a CI wrapper", "starts on line 2", "terraform_wrapper: false"},
		strings.TrimSpace(plan) + "\n::debug::Terraform exited with code 0": {"line 2: the echo of a CI wrapper"},
		"\n" + terragrunt + terragrunt + state:                              {"line 2: Terragrunt's log", "starts on line 4", "--tf-forward-stdout"},
		"\x1b[0;90m10:04:05.678\x1b[0m STDOUT terraform: " + plan:           {"line 1: Terragrunt's log", "starts on line 1"},
		`{"time":"2026-01-02T10:04:05Z", "level":"info"}` + "\n" + plan:     {"line 1: Terragrunt's log", "starts on line 2"},
		"2026-01-02T10:04:05.678Z [INFO]  Terraform version\r\n" + plan:     {"line 1: the log that TF_LOG asks for"},
		"Acquiring state lock. CANARY\n" + state:                            {"line 1: text that is no JSON", "starts on line 2"},
	} {
		dir := folderOf(t, map[string]string{"saved.json": text})
		file := filepath.Join(dir, "saved.json")
		if run := offline(t, "audit", file).exits(1).complains(want...); strings.Contains(run.stdout, "0 managed") {
			t.Errorf("a state that was not read is counted:\n%s", run.stdout)
		}
		offline(t, "audit", dir, map[bool]string{true: "--state", false: "--plan"}[strings.HasSuffix(text, state)], file).exits(1).complains(want...)
	}
}

func TestALockFileIsHeldAgainstTheChosenBinary(t *testing.T) {
	t.Parallel()
	mixed := func(source, locked string, args ...string) int {
		dir := folderOf(t, map[string]string{
			"main.tf":             "terraform {\n  required_providers {\n    random = { source = \"" + source + "\" }\n  }\n}",
			".terraform.lock.hcl": lockedBlock(locked+"/hashicorp/random", "3.0.0", "h1:a", "zh:b"),
		})
		return len(findingsOf(offline(t, append([]string{"lock", dir, "--json"}, args...)...).exits(0).stack(), "mixed-registries"))
	}
	const terraform, tofu, short = "registry.terraform.io", "registry.opentofu.org", "hashicorp/random"
	wantEqual(t, "findings", []int{
		mixed(short, terraform, "--binary", "tofu"), mixed(short, tofu, "--binary", filepath.Join(os.TempDir(), "terraform_1.9")),
		mixed(short, terraform), mixed(short, tofu, "--binary", "tofu"), mixed(short, tofu, "--binary", "wrapper"), mixed(terraform+"/"+short, terraform, "--binary", "tofu"),
	}, []int{1, 1, 0, 0, 0, 0})
}

func TestAnAddressFindsARenameByEitherName(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	const block = `resource "fixture_object" "%s" { name = "a" }` + "\n"
	s := tftest.NewStack(t, bin, map[string]string{"v.tf": tftest.Providers, "main.tf": fmt.Sprintf(block, "before") + `resource "terraform_data" "gone" {}`})
	s.Apply()
	s.Write("main.tf", fmt.Sprintf(block, "after"))
	for _, name := range []string{"before", "after"} {
		got := execute(t, s.Env, "", "check", s.Dir, "--binary", bin.Path, "--json", "--address", "fixture_object."+name).exits(2).stack()
		wantEqual(t, "renames, destroyed objects and findings on destroys, by "+name,
			[]int{len(findingsOf(got, "rename-without-moved")), len(got.Destroy.Objects), len(findingsOf(got, "destroy"))}, []int{1, 1, 0})
	}
}

func TestAnAddressThatNoStackHasIsAnError(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{"a": snapshotText(1, "a", storedResource("one", "{}")), "b": snapshotText(1, "b", storedResource("two", "{}"))})
	address := strings.TrimSpace(offline(t, "query", "-r", ".[].address", dir+"/a").stdout)
	offline(t, "state", dir+"/a", dir+"/b", "--address", address).exits(0).shows(address + ": the stack has no such address")
	offline(t, "state", dir+"/a", dir+"/b", "--address", address+"x").exits(1).complains("no stack has " + address + "x")
}

func TestAnAddressKeepsEachChangeWithItsCaller(t *testing.T) {
	t.Parallel()
	args := append(awsArgs("drift", "normal"), "--events", awsFixture+"/cloudtrail.json")
	const address = "aws_security_group.sibling"
	want := entriesAt(offline(t, args...).stack(), address, "ingress")
	wantEqual(t, "entries", offline(t, append(args, "--address", address)...).exits(2).stack().Drift, want)
	wantEqual(t, "a caller is found", slices.ContainsFunc(want, func(d report.Drift) bool { return len(d.Events) > 0 }), true)
}
