package main

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

func lockedBlock(address, version string, hashes ...string) string {
	text := fmt.Sprintf("provider %q {\n  version = %q\n", address, version)
	if len(hashes) > 0 {
		text += `  hashes = ["` + strings.Join(hashes, `", "`) + "\"]\n"
	}
	return text + "}\n"
}

func flipByte(t *testing.T, path string) {
	t.Helper()
	content := []byte(fileText(t, path))
	content[len(content)/2] ^= 1
	succeed(t, os.WriteFile(path, content, 0o755))
}

func TestLockCrossChecks(t *testing.T) {
	t.Parallel()
	const hashicorp = "registry.terraform.io/hashicorp/"
	files := map[string]string{
		"main.tf": `resource "random_pet" "a" {}
resource "terraform_data" "b" {}
provider "tls" {}
module "one" { source = "./child" }
module "two" { source = "./child" }`,
		"child/main.tf":     "terraform {\n  required_providers {\n    tls = { version = \"~> 3\" }\n  }\n}",
		"terraform.tfstate": snapshotText(1, "l", storedResource("old", "{}")),
		".terraform.lock.hcl": lockedBlock(hashicorp+"tls", "4.0.0", "h1:a", "zh:b", "zh:c") + lockedBlock(hashicorp+"time", "1.0.0") +
			lockedBlock("registry.opentofu.org/hashicorp/random", "3.0.0", "h1:a"),
	}
	s := offline(t, "lock", folderOf(t, files), "--format", "json", "--fail-on", "error").exits(2).stack()
	wantEqual(t, "findings", findingLines(s), []string{
		"error version-outside-constraints " + hashicorp + "tls",
		"info provider-unused " + hashicorp + "time",
		"info single-platform-hashes registry.opentofu.org/hashicorp/random",
		"warning mixed-registries registry.opentofu.org/hashicorp/random",
		"warning no-hashes " + hashicorp + "time",
		"warning provider-not-locked " + hashicorp + "aws",
	})
	wantEqual(t, "position", findingsOf(s, "version-outside-constraints")[0].String(), "child/main.tf:3")

	files["remote.tf"] = `module "unread" { source = "example.com/a/b/c" }`
	s = offline(t, "lock", folderOf(t, files), "--format", "json").exits(0).stack()
	wantEqual(t, "unused providers and gaps, with a module unread", []int{len(findingsOf(s, "provider-unused")), len(s.NotChecked)}, []int{0, 1})
}

func TestLockFileIsNeededOnlyForProviders(t *testing.T) {
	t.Parallel()
	result := offline(t, "lock", folderOf(t, map[string]string{"main.tf": `resource "terraform_data" "a" {}`})).exits(0)
	if !strings.Contains(result.stdout, "no lock file is needed") {
		t.Errorf("stdout does not say why there is no lock file:\n%s", result.stdout)
	}
	result = offline(t, "lock", folderOf(t, map[string]string{"main.tf": `resource "aws_vpc" "a" {}`}), "--format", "json")
	wantEqual(t, "findings", findingLines(result.exits(1).stack()), []string{"warning provider-not-locked registry.terraform.io/hashicorp/aws"})
}

func TestOneChangedByteIsAHashMismatch(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": oneObject})
		s.Apply()
		programs, _ := filepath.Glob(filepath.Join(s.CopyProvider(), "terraform-provider-*"))
		provider := live(t, bin, s, "lock", "--verify", "--fail-on", "warning").exits(0).stack().Lock.Providers[0]
		wantEqual(t, "untouched", provider.Verification, report.Verified)

		flipByte(t, programs[0])
		live(t, bin, s, "lock", "--fail-on", "warning").exits(0)
		for _, result := range []outcome{live(t, bin, s, "lock", "--verify", "--fail-on", "error").exits(2), live(t, bin, s, "audit")} {
			found := findingsOf(result.stack(), "hash-mismatch")
			if len(found) != 1 || !strings.Contains(found[0].Message, "tampered") || !strings.Contains(found[0].Message, "platform") {
				t.Errorf("want one hash-mismatch with both explanations, got %v", found)
			}
			wantEqual(t, "altered", result.stack().Lock.Providers[0].Verification, report.Mismatch)
		}
	})
}

// zipMirror packs a folder as the fixture provider for each platform, and returns
// the mirror and its zips.
func zipMirror(t *testing.T, folder string, platforms ...string) (mirror string, zips []string) {
	t.Helper()
	mirror = t.TempDir()
	succeed(t, os.MkdirAll(filepath.Join(mirror, tftest.ProviderAddress), 0o755))
	for _, platform := range platforms {
		file, err := os.Create(filepath.Join(mirror, tftest.ProviderAddress, "terraform-provider-fixture_1.0.0_"+platform+".zip"))
		succeed(t, err)
		archive := zip.NewWriter(file)
		succeed(t, archive.AddFS(os.DirFS(folder)))
		if len(zips) > 0 {
			_, err = archive.Create(platform)
			succeed(t, err)
		}
		succeed(t, archive.Close())
		succeed(t, file.Close())
		zips = append(zips, file.Name())
	}
	return mirror, zips
}

func TestAuditVerifiesWhatAPrivateInitInstalled(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": oneObject})
	s.Apply()
	installed := s.CopyProvider()
	mirror, _ := zipMirror(t, installed, filepath.Base(installed))
	s.Remove(".terraform")
	s.Write("../cli.tfrc", fmt.Sprintf("provider_installation {\n  # filesystem_mirror { path = \"old\" }\n  filesystem_mirror { path = %q }\n}\n", mirror))
	s.Env = append(s.Env, "TF_CLI_CONFIG_FILE="+filepath.Join(s.Dir, "../cli.tfrc"))
	var got []string
	for _, p := range live(t, bin, s, "audit").exits(0).stack().Lock.Providers[0].Packages {
		got = append(got, fmt.Sprint(p.Origin, " ", p.Verification))
	}
	wantEqual(t, "packages", got, []string{"mirror verified", "private-init verified"})
}

func TestVerifyNamesWhatItCannotCheck(t *testing.T) {
	t.Parallel()
	mirror, zips := zipMirror(t, folderOf(t, map[string]string{"program": strings.Repeat("code", 99)}), "plan9_arm", "plan9_386")
	zh := fmt.Sprintf("zh:%x", sha256.Sum256([]byte(fileText(t, zips[0]))))
	files := map[string]string{
		"main.tf": tftest.Providers, "terraform.tfstate": snapshotText(1, "l"), ".terraform.lock.hcl": lockedBlock(tftest.ProviderAddress, "1.0.0", zh),
	}
	want := func(verification report.Verification, gaps int, args ...string) {
		t.Helper()
		s := offline(t, append([]string{"lock", folderOf(t, files), "--verify", "--format", "json"}, args...)...).exits(0).stack()
		wantEqual(t, "verification and gaps", []any{s.Lock.Providers[0].Verification, len(s.NotChecked)}, []any{verification, gaps})
	}
	want(report.NotInstalled, 1)
	want(report.Verified, 1, "--mirror", mirror) // the second platform was never locked
	flipByte(t, zips[0])
	want(report.Mismatch, 0, "--mirror", mirror)
	files[".terraform/providers/"+tftest.ProviderAddress+"/1.0.0/plan9_arm/program"] = "code"
	want(report.NotVerifiable, 1)
	offline(t, "lock", folderOf(t, files), "--mirror", "nope").exits(1).complains("check --mirror")
}
