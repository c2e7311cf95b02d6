//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

const (
	cloudByName  = "cloud {\n%s\nworkspaces { name = \"app-prod\" }\n}"
	cloudByTags  = "cloud {\n%s\nworkspaces { tags = [\"app\"] }\n}"
	remoteByName = "backend \"remote\" {\n%s\nworkspaces { name = \"app-prod\" }\n}"
	remotePrefix = "backend \"remote\" {\n%s\nworkspaces { prefix = \"app-\" }\n}"
)

var sizeReverts = []string{"fixture_object.a size unmasked reverts"}

// hosted is a drifted stack whose real state and plan are served by a mock.
type hosted struct {
	*tftest.Stack
	bin       tftest.Binary
	workspace tftest.HCPWorkspace
	env       []string
}

func newHosted(t *testing.T, bin tftest.Binary) *hosted {
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": oneObject})
	s.Apply()
	s.Edit("a", func(o map[string]any) { o["size"] = 2 })
	planFile := filepath.Join(t.TempDir(), "plan")
	s.Run("plan", "-out", planFile)
	workspace := tftest.HCPWorkspace{State: s.Run("state", "pull"), Plan: s.Run("show", "-json", planFile), StateTime: time.Now().Add(-24 * time.Hour)}
	s.Remove("terraform.tfstate")
	s.Remove(".terraform")
	return &hosted{s, bin, workspace, s.Env}
}

// on moves the stack to a new mock.
func (h *hosted) on(t *testing.T, block string, edit func(*tftest.HCPWorkspace)) *tftest.HCP {
	workspace := h.workspace
	if edit != nil {
		edit(&workspace)
	}
	mock := tftest.NewHCP(t, workspace)
	h.Write("backend.tf", "terraform {\n"+fmt.Sprintf(block, fmt.Sprintf("hostname = %q\norganization = \"acme\"", mock.Host))+"\n}\n")
	h.Env = slices.Concat(h.env, []string{mock.Trust, "TF_TOKEN_" + strings.ReplaceAll(mock.Host, ".", "_") + "=" + tftest.HCPToken})
	return mock
}

// run starts a process, as only a new one can be made to trust the mock.
func (h *hosted) run(t *testing.T, command string, args ...string) outcome {
	t.Helper()
	before := tftest.HashTree(t, h.Dir)
	result := spawn(t, h.Dir, h.Env, "tfstrata", append([]string{command, "--binary", h.bin.Path, "--format", "json"}, args...)...)
	wantEqual(t, "files after "+command, tftest.HashTree(t, h.Dir), before)
	return result
}

func TestRemoteExecutionMakesOneSpeculativeRun(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		h := newHosted(t, bin)
		check := func(mock *tftest.HCP, args ...string) {
			t.Helper()
			got := h.run(t, "drift", append(args, "--lock", "--parallelism", "3")...).exits(2).shows("speculative run", "/runs/run-1").stack()
			wantEqual(t, "drift", verdicts(got), sizeReverts)
			if runs := mock.Runs(); len(runs) != 1 || runs[0].RefreshOnly || runs[0].Files["main.tf"] != oneObject {
				t.Errorf("runs: %v", runs)
			}
		}
		check(h.on(t, cloudByName, nil))
		check(h.on(t, cloudByTags, func(w *tftest.HCPWorkspace) { w.VCS = true }), "--workspace", "app-prod")
		check(h.on(t, remotePrefix, nil), "--workspace", "prod")

		mock := h.on(t, remoteByName, nil)
		h.Run("init", "-input=false")
		check(mock)

		// With no lock file, the code is uploaded from a tree of links.
		h.Remove(".terraform")
		h.Remove(".terraform.lock.hcl")
		check(h.on(t, cloudByName, nil))
	})
}

func TestHealthAssessmentSparesTheRun(t *testing.T) {
	t.Parallel()
	h := newHosted(t, tftest.Terraform(t))
	assessed := func(w *tftest.HCPWorkspace) { w.AssessedAt = time.Now().Add(-5*time.Hour - time.Minute) }
	mock := h.on(t, cloudByName, assessed)
	got := h.run(t, "drift").exits(2).shows("health assessment, 5 hours old").stack()
	wantEqual(t, "drift", verdicts(got), sizeReverts)

	bundle := filepath.Join(t.TempDir(), "bundle")
	spawn(t, h.Dir, h.Env, "tfstrata", "capture", "--binary", h.bin.Path, "--output", bundle).exits(0)
	got = offline(t, "drift", bundle, "--format", "json").exits(2).shows("health assessment, 5 hours old").stack()
	wantEqual(t, "drift in the bundle", verdicts(got), sizeReverts)
	wantEqual(t, "runs", len(mock.Runs()), 0)

	// It is a plan of other code, and of the past.
	h.run(t, "check").exits(0)
	h.run(t, "drift", "--plans", "refresh-only").exits(2)
	if runs := mock.Runs(); len(runs) != 2 || runs[0].RefreshOnly || !runs[1].RefreshOnly {
		t.Errorf("runs: %v", runs)
	}
	for why, spoil := range map[string]func(*tftest.HCPWorkspace){
		"older than its state": func(w *tftest.HCPWorkspace) { w.StateTime = time.Now() },
		"assessment failed":    func(w *tftest.HCPWorkspace) { w.AssessmentFailed = true },
	} {
		mock := h.on(t, cloudByName, func(w *tftest.HCPWorkspace) { assessed(w); spoil(w) })
		h.run(t, "drift").exits(2).shows(why)
		wantEqual(t, "runs", len(mock.Runs()), 1)
	}
}

func TestRemoteExecutionNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	h := newHosted(t, tftest.Terraform(t))
	h.on(t, cloudByName, func(w *tftest.HCPWorkspace) { w.NoPlanPermission = true })
	h.run(t, "drift").failsOnce("may not queue a plan", "admin permission")
	h.run(t, "state").exits(0)
	h.on(t, cloudByName, func(w *tftest.HCPWorkspace) { w.NoAdminPermission = true })
	h.run(t, "drift").failsOnce("speculative run as JSON", "admin permission")
	mock := h.on(t, cloudByName, func(w *tftest.HCPWorkspace) { w.NoAdminPermission, w.AssessedAt = true, time.Now() })
	h.run(t, "drift").failsOnce("health assessment as JSON", "admin permission")
	wantEqual(t, "runs that could not be read", len(mock.Runs()), 0)
	h.on(t, cloudByName, func(w *tftest.HCPWorkspace) { w.PlanError = "Error: No valid credential sources found" })
	h.run(t, "drift").failsOnce("No valid credential sources", "/runs/run-1")
	h.Env[len(h.Env)-1] += "-expired"
	h.run(t, "drift").failsOnce("the credentials were refused", "terraform login")
	h.Env = h.Env[:len(h.Env)-1]
	h.run(t, "drift").failsOnce("there is no token", "TF_TOKEN_127_0_0_1")
}

func TestLocalExecutionMakesNoRunAndNoWorkspace(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		h := newHosted(t, bin)
		local := func(w *tftest.HCPWorkspace) { w.Local = true }
		mock := h.on(t, cloudByTags, local)
		wantEqual(t, "drift", verdicts(h.run(t, "drift").exits(2).stack()), sizeReverts)
		h.run(t, "drift", "--workspace", "app-pord").failsOnce(`"app-pord" does not exist`)
		wantEqual(t, "runs", len(mock.Runs()), 0)
		for _, block := range []string{cloudByName, remoteByName} {
			h.on(t, strings.Replace(block, "prod", "pord", 1), local)
			h.run(t, "state").failsOnce(`"app-pord" does not exist`)
		}
		h.on(t, "cloud {\n%s\n}", local)
		h.run(t, "drift", "--workspace", "app-prod").failsOnce("workspaces block")
		h.run(t, "state", "--workspace", "app-prod").exits(0)

		h.on(t, remoteByName, local)
		file := filepath.Join(folderOf(t, map[string]string{"b.hcl": `workspaces { name = "other" }`}), "b.hcl")
		h.run(t, "state", "--backend-config", file).failsOnce(`"other" does not exist`)

		mock = h.on(t, cloudByName, nil)
		h.Env = append(h.Env, "TF_FORCE_LOCAL_BACKEND=1")
		wantEqual(t, "drift", verdicts(h.run(t, "drift").exits(2).stack()), sizeReverts)
		wantEqual(t, "runs", len(mock.Runs()), 0)
	})
}

func TestTokensAreFoundWhereTerraformFindsThem(t *testing.T) {
	t.Parallel()
	h := newHosted(t, tftest.Terraform(t))
	mock := h.on(t, cloudByName, nil)
	env := h.Env[:len(h.Env)-1]
	mirror := fileText(t, envValue(env, "TF_CLI_CONFIG_FILE"))
	for _, files := range []map[string]string{
		{".terraformrc": mirror + fmt.Sprintf("credentials %q { token = %q }", mock.Host, tftest.HCPToken)},
		{".terraformrc": mirror, ".terraform.d/credentials.tfrc.json": fmt.Sprintf(`{"credentials":{%q:{"token":%q}}}`, mock.Host, tftest.HCPToken)},
		{
			".terraformrc": mirror + `credentials_helper "vault" { args = ["team"] }`,
			".terraform.d/plugins/terraform-credentials-vault": fmt.Sprintf("#!/bin/sh\n[ \"$*\" = 'team get %s' ] && echo '{\"token\":%q}' || echo {}", mock.Host, tftest.HCPToken),
		},
	} {
		home := folderOf(t, files)
		for name := range files {
			succeed(t, os.Chmod(filepath.Join(home, name), 0o755))
		}
		h.Env = slices.Concat(env, []string{"HOME=" + home, "TF_CLI_CONFIG_FILE="})
		h.run(t, "state").exits(0)
	}
}

func TestCloudBlockFromOpenTofuVariables(t *testing.T) {
	t.Parallel()
	h := newHosted(t, tftest.Tofu(t))
	h.Write("variables.tf", `variable "name" {}`)
	h.on(t, "backend \"remote\" {\n%s\nworkspaces { name = \"app-${var.name}\" }\n}", nil)
	h.run(t, "state", "--var", "name=pord").failsOnce(`"app-pord" does not exist`)
	h.run(t, "state").failsOnce("cannot be worked out", "--var")
}
