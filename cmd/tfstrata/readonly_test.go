package main

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

var basicCommands = []string{"audit", "state", "order", "lock", "drift"}

// oneObject is the smallest stack with a provider, and so with a lock file.
var oneObject = tftest.Providers + sizedObject("a", "")

// untouched is live, and checks that the stack, its neighbours and its objects
// keep every byte.
func untouched(t *testing.T, bin tftest.Binary, s *tftest.Stack, command string, args ...string) outcome {
	t.Helper()
	snapshot := func() []map[string]string {
		return []map[string]string{tftest.HashTree(t, filepath.Dir(s.Dir)), tftest.HashTree(t, s.Cloud)}
	}
	before := snapshot()
	result := live(t, bin, s, command, args...)
	wantEqual(t, "files after "+command, snapshot(), before)
	return result
}

func TestEveryCommandLeavesTheFolderAsItWas(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{
			"main.tf":      oneObject + `module "m" { source = "../m" }`,
			"../m/main.tf": `resource "terraform_data" "x" {}`,
		})
		s.Apply()
		s.Edit("a", func(o map[string]any) { o["size"] = 2 })
		runAll := func() {
			t.Helper()
			for _, command := range basicCommands {
				untouched(t, bin, s, command, "--fail-on", "never").exits(0)
				untouched(t, bin, s, command, "--workspace", "prdo").exits(1).complains(`"prdo" does not exist`, "default")
			}
		}
		runAll()
		untouched(t, bin, s, "order", "--lock").exits(0)
		s.Remove(".terraform")
		runAll()
		s.Remove(".terraform.lock.hcl")
		wantEqual(t, "drift with no lock file", verdicts(untouched(t, bin, s, "audit").exits(0).stack()), []string{"fixture_object.a size unmasked reverts"})
	})
}

// With -force-copy, an init would move the local state into the new backend.
func TestForceCopyMigratesNothing(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": oneObject})
		s.Apply()
		s.Write("backend.tf", backend.Block())
		s.Env = append(s.Env, "TF_CLI_ARGS_init=-force-copy")
		for _, command := range basicCommands {
			untouched(t, bin, s, command)
		}
		s.Remove(".terraform")
		if got := untouched(t, bin, s, "audit").stack(); got.State != nil || got.Status == report.StatusOK {
			t.Errorf("the backend is empty, yet the status is %s and the state %+v", got.Status, got.State)
		}
		wantOnlyReads(t, backend)
	})
}

func wantOnlyReads(t *testing.T, backend *tftest.HTTPBackend) {
	t.Helper()
	wantEqual(t, "requests", slices.Compact(backend.Requests()), []string{http.MethodGet})
}

func TestHTTPBackendSeesNoWriteAndNoLock(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": backend.Block() + oneObject})
		s.Apply()
		s.Edit("a", func(o map[string]any) { o["size"] = 2 })
		backend.SetLock("another-run")
		backend.Reset()
		for _, command := range basicCommands[1:] {
			untouched(t, bin, s, command, "--fail-on", "never").exits(0)
		}
		untouched(t, bin, s, "state", "--workspace", "prdo").exits(1).complains(`"prdo" does not exist`)

		s.Remove(".terraform")
		got := untouched(t, bin, s, "audit").exits(0).stack()
		wantEqual(t, "drift", verdicts(got), []string{"fixture_object.a size unmasked reverts"})
		wantEqual(t, "the writer of a pulled state", got.State.TerraformVersion, nil)
		if lineage := *got.State.Lineage; lineage == "" || !strings.Contains(backend.State(), lineage) {
			t.Errorf("the lineage %q is not the backend's", lineage)
		}
		wantOnlyReads(t, backend)

		untouched(t, bin, s, "drift", "--lock").exits(1).complains("locked by another run", "--lock-timeout")
	})
}
