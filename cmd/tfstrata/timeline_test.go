package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

// vpcs is a snapshot of objects written as NAME=ID or NAME=ID=CIDR.
func vpcs(serial int, lineage string, objects ...string) string {
	for i, object := range objects {
		parts := append(strings.Split(object, "="), "x")
		objects[i] = storedResource(parts[0], fmt.Sprintf(`{"attributes": {"id": %q, "cidr": %q}}`, parts[1], parts[2]))
	}
	return snapshotText(serial, lineage, objects...)
}

func stepLines(s *report.Stack) (lines []string) {
	for _, lineage := range s.Timeline.Lineages {
		for _, step := range lineage.Steps {
			lines = append(lines, fmt.Sprintf("%s %d gap=%d fork=%t copies=%d %v %v",
				lineage.Lineage, *step.Serial, step.Gap, step.Fork, len(step.Copies), step.Present, changeLines(step.Changes)))
		}
	}
	return lines
}

func TestTimelineOfAFolder(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{
		"a/ten": vpcs(10, "l", "a=1=y"), "b/two": vpcs(2, "l", "a=1"), "c": vpcs(10, "l", "a=1=z"), "d": "\n" + vpcs(10, "l", "a=1=y"),
		"e": vpcs(1, "m"), "cut.tfstate": vpcs(3, "l", "a=1")[:80], "zeros.tfstate": "\x00\x00\x00",
		"notes.md": "hello", "tsconfig.json": "{ // comment", "empty.tfstate": "", ".terraform/modules/x/test.tfstate": vpcs(1, "n"),
	})
	s := offline(t, "timeline", dir, filepath.Join(dir, "c"), "--format", "json").exits(1).complains("cut.tfstate", "zeros.tfstate").stack()
	wantEqual(t, "steps", stepLines(s), []string{
		"l 2 gap=0 fork=false copies=0 [] []",
		`l 10 gap=7 fork=false copies=1 [] [changed aws_vpc.a; cidr: "x" → "y"]`,
		`l 10 gap=0 fork=true copies=0 [] [changed aws_vpc.a; cidr: "y" → "z"]`,
		"m 1 gap=0 fork=false copies=0 [] []",
	})
	wantEqual(t, "skipped and damaged", []int{s.Timeline.Skipped, len(s.Errors)}, []int{3, 2})
	wantEqual(t, "findings", findingLines(s), []string{"error lineage-changed", "error serial-conflict"})
	if out := offline(t, "timeline", dir).exits(1).stdout; !strings.Contains(out, "gap: no snapshot of serials 3 to 9") {
		t.Error(out)
	}
	offline(t, "timeline", filepath.Join(dir, "notes.md")).exits(1).complains("no snapshot")
	offline(t, "timeline", filepath.Join(dir, "b"), filepath.Join(dir, "c")).exits(0).shows("PARTIAL", "the order of writing, which files do not record")
	offline(t, "timeline").exits(1).complains("--git")
}

func TestTimelineFollowsAnAddress(t *testing.T) {
	t.Parallel()
	dir := folderOf(t, map[string]string{
		"1": vpcs(1, "l", "a=1", "z=9"), "2": vpcs(2, "l", "a=1=y", "z=9=y"), "3": vpcs(3, "l", "b=1=y", "a=2", "z=9"),
		"4": vpcs(4, "l", "c=1=y", "a=2=y", "z=9"), "5": vpcs(5, "l", "a=2=y", "z=9"),
	})
	wantEqual(t, "steps", stepLines(offline(t, "timeline", dir, "--address", "aws_vpc.b", "--format", "json").exits(0).stack()), []string{
		"l 1 gap=0 fork=false copies=0 [aws_vpc.a] []",
		`l 2 gap=0 fork=false copies=0 [] [changed aws_vpc.a; cidr: "x" → "y"]`,
		"l 3 gap=0 fork=false copies=0 [] [moved aws_vpc.b; from aws_vpc.a]",
		"l 4 gap=0 fork=false copies=0 [] [moved aws_vpc.c; from aws_vpc.b]",
		`l 5 gap=0 fork=false copies=0 [] [removed aws_vpc.c; id "1"]`,
	})
	offline(t, "timeline", dir, "--address", "module.none").exits(1).complains("in none of the snapshots")
}

func TestTimelineOfACommittedState(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path, env := filepath.Join(dir, "terraform.tfstate"), []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull}
	for _, snapshot := range []string{vpcs(1, "l", "a=1"), vpcs(2, "l", "a=1=y"), "<<<<<<< HEAD\n" + vpcs(3, "l"), vpcs(1, "l", "a=1")} {
		succeed(t, os.WriteFile(path, []byte(snapshot), 0o600))
		commitAll(t, dir, env)
	}
	s := execute(t, env, "", "timeline", "--git", path, "--format", "json").exits(1).complains("terraform.tfstate@", "conflict").stack()
	wantEqual(t, "steps", stepLines(s), []string{"l 1 gap=0 fork=false copies=1 [] []", `l 2 gap=0 fork=false copies=0 [] [changed aws_vpc.a; cidr: "x" → "y"]`})
	wantEqual(t, "findings", findingLines(s), []string{"error serial-rollback"})
	wantEqual(t, "what was not checked", s.NotChecked, []string{})
}
