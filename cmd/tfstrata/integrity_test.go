package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

const stateFixtures = "../../fixtures/states/"

// findingLines returns "severity rule address" for each finding, sorted.
func findingLines(s *report.Stack) (lines []string) {
	for _, f := range s.Findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Address)))
	}
	slices.Sort(lines)
	return lines
}

func snapshotText(serial int, lineage string, resources ...string) string {
	return fmt.Sprintf(`{"version": 4, "serial": %d, "lineage": %q, "resources": [%s]}`, serial, lineage, strings.Join(resources, ","))
}

func storedResource(name, instances string) string {
	return fmt.Sprintf(`{"mode": "managed", "type": "aws_vpc", "name": %q, "provider": "provider[\"registry.terraform.io/hashicorp/aws\"]", "instances": [%s]}`, name, instances)
}

func TestIntegrityOfRecordedStates(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"current.tfstate", "current.show.json"} {
		wantEqual(t, name, findingLines(offline(t, "state", stateFixtures+name, "--format", "json", "--fail-on", "warning").exits(2).stack()), []string{
			"warning deposed-object terraform_data.server", "warning failed-check check.healthy", "warning tainted-object terraform_data.server",
		})
	}
}

func TestRecordedForgetIsNoDestroy(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"forget.terraform.json", "forget.tofu.json"} {
		s := offline(t, "audit", stateFixtures+name, "--format", "json", "--fail-on", "warning").exits(0).stack()
		wantEqual(t, name, findingLines(s), []string{"info pending-change terraform_data.released"})
		wantEqual(t, name, []int{s.Plan.Changes, len(s.Destroy.Released), len(s.Destroy.Objects)}, []int{1, 1, 0})
	}
}

func TestAuditReportsEachFaultOnce(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{
		"main.tf": `resource "aws_vpc" "kept" {}` + "\n" + `resource "aws_vpc" "twin" {}` + "\n" + `resource "aws_vpc" "none" { count = 0 }`,
		"terraform.tfstate": snapshotText(1, "l",
			storedResource("a", `{"index_key": 0, "dependencies": ["aws_vpc.b"]}, {"index_key": 1, "dependencies": ["aws_vpc.b"]}`),
			storedResource("b", `{"dependencies": ["aws_vpc.a"]}`),
			storedResource("kept", `{"attributes": {"id": "CANARY-1"}, "dependencies": ["aws_vpc.none"]}, {"deposed": "00ff00ff"}`),
			storedResource("twin", `{"attributes": {"id": "CANARY-1"}, "dependencies": ["aws_vpc.gone"]}`)),
	})
	wantEqual(t, "findings", findingLines(offline(t, "audit", dir, "--offline", "--format", "json").exits(0).stack()), []string{
		"error dependency-cycle aws_vpc.a", "info dangling-dependency aws_vpc.twin", "warning deposed-object aws_vpc.kept",
		"warning duplicate-object aws_vpc.kept", "warning provider-not-locked registry.terraform.io/hashicorp/aws",
	})
}

func TestSideFiles(t *testing.T) {
	t.Parallel()
	const workspace = "terraform.tfstate.d/blue/"
	dir := folderOf(t, map[string]string{
		"main.tf":                  "",
		"errored.tfstate":          snapshotText(6, "blue"),
		"terraform.tfstate":        snapshotText(2, "default"),
		"terraform.tfstate.backup": snapshotText(1, "other"),

		workspace + "terraform.tfstate":            snapshotText(5, "blue"),
		workspace + "terraform.tfstate.backup":     snapshotText(9, "blue"),
		workspace + ".terraform.tfstate.lock.info": fileText(t, stateFixtures+"lock.info.json"),

		"lost/terraform.tfstate": "", "lost/terraform.tfstate.backup": snapshotText(3, "l"),
		"sound/terraform.tfstate": snapshotText(4, "l"), "sound/terraform.tfstate.backup": snapshotText(3, "l"),
		"torn/terraform.tfstate": snapshotText(4, "l"), "torn/terraform.tfstate.backup": `{"version": 4, "seri`,
	})
	stateOf := func(code int, args ...string) *report.Stack {
		return offline(t, append([]string{"state", "--format", "json"}, args...)...).exits(code).stack()
	}
	wantEqual(t, "default", findingLines(stateOf(0, dir)), []string{"warning backup-lineage", "warning errored-state"})
	for _, args := range [][]string{{dir, "--workspace", "blue"}, {filepath.Join(dir, workspace, "terraform.tfstate")}} {
		s := stateOf(0, args...)
		wantEqual(t, "blue", findingLines(s), []string{"error errored-state", "warning backup-newer", "warning stale-lock"})
		if lock := findingsOf(s, "stale-lock")[0]; !strings.HasPrefix(lock.Message, "alice@laptop has held the state lock since 20") {
			t.Errorf("the lock's holder and time are missing: %s", lock.Message)
		}
	}
	wantEqual(t, "lost", findingLines(stateOf(1, filepath.Join(dir, "lost/terraform.tfstate"))), []string{"warning backup-newer"})
	wantEqual(t, "sound", stateOf(0, filepath.Join(dir, "sound/terraform.tfstate")).Status, report.StatusOK)
	wantEqual(t, "torn", stateOf(0, filepath.Join(dir, "torn/terraform.tfstate")).Status, report.StatusPartial)
}

func TestAuditListsSecretsByPath(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"versions.tf": tftest.Providers, "main.tf": `
resource "fixture_object" "db" {
  name     = "db"
  password = "CANARY-password"
  tags     = { ApiToken = "CANARY-token", Copy = "is CANARY-password", Owner = "team" }
}
resource "fixture_object" "keyed" {
  name        = "keyed"
  description = "-----BEGIN PRIVATE KEY-----\nCANARY\n-----END PRIVATE KEY-----"
  tags        = { CANARY-password = "x" }
}
resource "terraform_data" "nested" { input = { open = "plain", shut = sensitive("CANARY-nested") } }
output "plain" { value = "plain" }
output "shut" {
  value     = "CANARY-output"
  sensitive = true
}`})
		s.Apply()
		var got []string
		for _, secret := range live(t, bin, s, "audit").exits(0).stack().State.Secrets {
			if secret.Path != `output["shut"]` { // only some versions mark this copy
				got = append(got, fmt.Sprint(secret.Address, " ", secret.Path, " ", secret.Reason))
			}
		}
		wantEqual(t, "secrets", got, []string{
			"fixture_object.db password marked", `fixture_object.db tags["ApiToken"] name`, `fixture_object.db tags["Copy"] copy`,
			"fixture_object.keyed description content", "fixture_object.keyed tags copy", `terraform_data.nested input["shut"] marked`, "output.shut  marked",
		})
		execute(t, s.Env, "", "audit", s.Dir, "--offline").exits(0)
	})
}

func TestEncodingsMakeNoDifference(t *testing.T) {
	t.Parallel()
	windows := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	encodings := map[string]func(string) string{
		"BOM": func(text string) string { return "\ufeff" + windows(text) },
		"UTF-16": func(text string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows(text))
			succeed(t, err)
			return encoded
		},
		"gzip": func(text string) string {
			var b bytes.Buffer
			w := gzip.NewWriter(&b)
			fmt.Fprint(w, text)
			succeed(t, w.Close())
			return b.String()
		},
	}
	for path, command := range map[string]string{
		stateFixtures + "current.tfstate": "state", stateFixtures + "legacy.tfstate": "state",
		stateFixtures + "forget.tofu.json": "order", awsFixture + "/.terraform.lock.hcl": "lock",
	} {
		text := fileText(t, path)
		want := atFixedTime(t, text, command, "-", "--format", "json").exits(0).stdout
		for name, encode := range encodings {
			wantEqual(t, path+" in "+name, atFixedTime(t, encode(text), command, "-", "--format", "json").exits(0).stdout, want)
		}
	}
}

func TestUnreadableStatesAreNamed(t *testing.T) {
	t.Parallel()
	lines := strings.SplitAfter(fileText(t, stateFixtures+"current.tfstate"), "\n")
	start, rest := strings.Join(lines[:40], ""), strings.Join(lines[40:], "")
	for _, c := range []struct {
		text, cause     string
		placed, partial bool
	}{
		{`{"version": 3, "serial": 1, "backend": {"type": "s3"}}`, "this is a backend stub", false, false},
		{"", "there is no state: the file is empty", false, false},
		{"PK\x03\x04tfplan", "this is a binary plan file", false, false},
		{`{"version": 5, "serial": 1}`, "the state has a newer format", false, false},
		{fileText(t, stateFixtures+"encrypted.tfstate"), "the state is encrypted by OpenTofu", true, false},
		{start, "line 41: the file is truncated", true, true},
		{start + "<<<<<<< HEAD\n" + rest, "line 41: merge-conflict markers", true, true},
	} {
		path := filepath.Join(folderOf(t, map[string]string{"given": c.text}), "given")
		s := offline(t, "state", path, "--format", "json").exits(1).complains(path + ": " + c.cause).stack()
		placed := s.State != nil && s.State.Serial != nil && s.State.Lineage != nil
		wantEqual(t, c.cause, []bool{placed, placed && s.State.Partial}, []bool{c.placed, c.partial})
	}
}
