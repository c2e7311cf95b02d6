package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

var recordedStates = filepath.Join("..", "..", "fixtures", "states")

// changeLines has a line for each object and output, with all that happened to it.
func changeLines(changes report.Changes) (lines []string) {
	for _, object := range changes.Objects {
		parts := append([]string{object.Action + " " + object.Address}, text.ObjectNotes(object)...)
		for _, change := range object.Attributes {
			parts = append(append(parts, text.Whole.Attribute(change)), text.Whole.Details(change.Details)...)
		}
		lines = append(lines, strings.Join(parts, "; "))
	}
	for _, output := range changes.Outputs {
		lines = append(lines, output.Action+" output "+text.Whole.Attribute(output.AttributeChange))
	}
	return lines
}

func TestDiffOfRealApplies(t *testing.T) {
	t.Parallel()
	code := func(name, password string, size int) string {
		return fmt.Sprintf(`
resource "fixture_object" %[1]q {
  name     = "db"
  size     = %[3]d
  password = %[2]q
}
resource "fixture_object" "app" {
  name        = "app"
  description = "with ${nonsensitive(fixture_object.%[1]s.password)}"
}
output "size" { value = %[3]d }
`, name, password, size)
	}
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		s := tftest.NewStack(t, bin, map[string]string{"versions.tf": tftest.Providers, "backend.tf": backend.Block(), "main.tf": code("old", "CANARY-one", 1)})
		s.Apply()
		dir := folderOf(t, map[string]string{"first": backend.State(), "shown": s.Run("show", "-json")})
		diff := func(older, newer string) *report.Stack {
			return execute(t, s.Env, "", "diff", older, newer, "--binary", bin.Path, "--format", "json", "--fail-on", "info").exits(0).stack()
		}
		first := filepath.Join(dir, "first")
		wantEqual(t, "against show -json", changeLines(diff(first, filepath.Join(dir, "shown")).Diff.Changes), nil)

		s.Write("main.tf", code("new", "CANARY-two", 2)+movedBlock("fixture_object.old", "fixture_object.new"))
		s.Apply()
		bundle := filepath.Join(dir, "bundle.zip")
		execute(t, s.Env, "", "capture", s.Dir, "--binary", bin.Path, "--output", bundle).exits(0)
		for _, newer := range []string{s.Dir, bundle} {
			wantEqual(t, newer, changeLines(diff(first, newer).Diff.Changes), []string{
				"changed fixture_object.app; now depends on fixture_object.new; no longer depends on fixture_object.old; description: changed (sensitive); revision: 1 → 2",
				"moved fixture_object.new; from fixture_object.old; password: changed (sensitive); revision: 1 → 2; size: 1 → 2",
				"changed output size: 1 → 2",
			})
		}
		steps := offline(t, "timeline", dir, "--format", "json").exits(0).stack().Timeline.Lineages[0].Steps
		wantEqual(t, "changes in a timeline", len(steps[1].Objects), 2)
		for _, target := range []string{s.Dir, bundle} {
			out := execute(t, s.Env, "", "query", "-r", ".[].attributes.description", target, "--binary", bin.Path).exits(0)
			wantEqual(t, "query", out.stdout, "(sensitive)\nnull\n")
		}
	})
}

func TestDiffIgnoresFormatting(t *testing.T) {
	t.Parallel()
	current := filepath.Join(recordedStates, "current.tfstate")
	for _, other := range []string{"current.pulled.tfstate", "current.show.json"} {
		in := "\ufeff" + strings.ReplaceAll(fileText(t, filepath.Join(recordedStates, other)), "\n", "\r\n")
		s := execute(t, nil, in, "diff", "-", current, "--format", "json", "--fail-on", "info").exits(0).stack()
		wantEqual(t, other, text.ChangesHeadline(s.Diff.Changes), "no change")
	}
}

func TestDiffFindings(t *testing.T) {
	t.Parallel()
	vpc := func(name, cidr string) string {
		return storedResource(name, fmt.Sprintf(`{"attributes": {"id": %q, "cidr": %q}}`, name, cidr))
	}
	older := filepath.Join(folderOf(t, map[string]string{"older": snapshotText(5, "l", vpc("a", "x"))}), "older")
	for newer, want := range map[string]string{
		snapshotText(5, "l", vpc("a", "y")): "error serial-conflict",
		snapshotText(4, "l", vpc("a", "x")): "error serial-rollback",
		snapshotText(1, "m", vpc("a", "x")): "error lineage-changed",
		snapshotText(6, "l"):                "warning state-shrunk",
	} {
		wantEqual(t, want, findingLines(execute(t, nil, newer, "diff", older, "-", "--format", "json").exits(0).stack()), []string{want})
		execute(t, nil, newer, "diff", older, "-", "--fail-on", "warning").exits(2)
	}
}

func TestDiffWithholdsWhatEitherSideKnows(t *testing.T) {
	t.Parallel()
	object := func(n int, marks string) string {
		return snapshotText(n, "l", storedResource("a", fmt.Sprintf(`{"attributes": {"id": "1", "size": %[1]d, "pin": "CANARY-pin%[1]d",
			"env": [{"name": "DB_PASSWORD", "value": "CANARY%[1]d"}], "credentials": {"a": {"b": "CANARY%[1]d"}}, "deep": {"a": {"CANARY-pin1": %[1]d}},
			"doc": "{\"port\": %[1]d, \"password\": \"CANARY-doc\"}"}, "sensitive_attributes": [%s]}`, n, marks)),
			storedResource(fmt.Sprint("copy", n), fmt.Sprintf(`{"index_key": "CANARY-pin1", "attributes": {"id": "CANARY-pin1-%d"}}`, n)))
	}
	dir := folderOf(t, map[string]string{"1": object(1, `[{"type": "get_attr", "value": "pin"}]`), "2": object(2, "")})
	one, two := filepath.Join(dir, "1"), filepath.Join(dir, "2")
	for _, args := range [][]string{{"diff", one, two}, {"diff", two, one}, {"timeline", dir}} {
		offline(t, append(args, "--format", "json")...).exits(0)
		if out := offline(t, args...).exits(0).stdout; !strings.Contains(out, "pin: changed (sensitive)") || !strings.Contains(out, "~ port: ") {
			t.Errorf("%s says too little:\n%s", args[0], out)
		}
	}
	bare := offline(t, "diff", one, two, "--values", "none", "--format", "json").exits(0).stack().Diff.Objects[0]
	wantEqual(t, "no values", bare.Attributes[len(bare.Attributes)-1], report.AttributeChange{Path: "size"})
	wantEqual(t, "no id", bare.ID, nil)
}

func TestDiffWithholdsWhatAnUnchangedObjectKnows(t *testing.T) {
	t.Parallel()
	const mark = `[{"type": "get_attr", "value": "pin"}]`
	snapshot := func(n int, marks string) string {
		return snapshotText(n, "l", storedResource("same", `{"attributes": {"id": "1", "pin": "CANARY-pin"}, "sensitive_attributes": [`+marks+`]}`),
			storedResource("copy", fmt.Sprintf(`{"attributes": {"id": "2", "note": "%d CANARY-pin"}}`, n)))
	}
	for _, marks := range [][2]string{{mark, mark}, {mark, ""}, {"", mark}} {
		dir := folderOf(t, map[string]string{"1": snapshot(1, marks[0]), "2": snapshot(2, marks[1])})
		for _, args := range [][]string{{"diff", filepath.Join(dir, "1"), filepath.Join(dir, "2")}, {"timeline", dir}} {
			if out := offline(t, args...).exits(0).stdout; !strings.Contains(out, "note: changed (sensitive)") {
				t.Errorf("%s with the marks %q:\n%s", args[0], marks, out)
			}
		}
	}
}

func TestDiffOfLockFiles(t *testing.T) {
	t.Parallel()
	const a, b = "example.com/x/a", "example.com/x/b"
	dir := folderOf(t, map[string]string{
		"older":                 lockedBlock(a, "1.0.0", "h1:one") + lockedBlock(b, "1.0.0", "h1:one"),
		"s/.terraform.lock.hcl": lockedBlock(a, "1.0.0", "h1:two") + lockedBlock(b, "1.0.0", "h1:one", "h1:two"),
		"s/main.tf":             "terraform {\n backend \"http\" {}\n}",
	})
	for _, newer := range []string{"s", "s/.terraform.lock.hcl"} {
		s := offline(t, "diff", filepath.Join(dir, "older"), filepath.Join(dir, newer), "--format", "json", "--fail-on", "error").exits(2).stack()
		wantEqual(t, "findings", findingLines(s), []string{"error hashes-replaced " + a})
		wantEqual(t, "added", s.Diff.Providers[1].HashesAdded, []string{"h1:two"})
	}
	offline(t, "diff", filepath.Join(dir, "older"), filepath.Join(recordedStates, "current.tfstate")).exits(1).complains("two states, or two lock files")
}

func TestDiffRefuses(t *testing.T) {
	t.Parallel()
	current, cut := filepath.Join(recordedStates, "current.tfstate"), filepath.Join(t.TempDir(), "cut")
	succeed(t, os.WriteFile(cut, []byte(fileText(t, current)[:900]), 0o600))
	wantEqual(t, "no diff of a part", offline(t, "diff", current, cut, "--format", "json").exits(1).complains(cut, "line").stack().Diff, nil)
	offline(t, "diff", filepath.Join(recordedStates, "encrypted.tfstate"), current).exits(1).complains("encrypted")
	offline(t, "diff", current).exits(1).complains("two targets")
	offline(t, "diff", "-", "-").exits(1).complains("standard input")
}
