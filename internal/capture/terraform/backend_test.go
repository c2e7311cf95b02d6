package terraform_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func httpOptions(stack *tftest.Stack, bin tftest.Binary, env ...string) terraform.Options {
	opts := options(stack, bin, env...)
	opts.Backend.Type = "http"
	return opts
}

func wantOnlyReads(t *testing.T, backend *tftest.HTTPBackend) {
	t.Helper()
	if got := slices.Compact(backend.Requests()); !slices.Equal(got, []string{http.MethodGet}) {
		t.Errorf("the backend saw %v, want only reads", got)
	}
}

func TestRemoteBackendSeesNoWriteAndNoLock(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		stack := applied(t, bin, files{"main.tf": backend.Block() + builtIn})
		var stored struct {
			Serial  uint64
			Lineage string
		}
		must(t, json.Unmarshal([]byte(backend.State()), &stored))
		backend.Reset()
		for _, fresh := range []bool{false, true} {
			if fresh {
				stack.Remove(".terraform")
			}
			withSession(t, httpOptions(stack, bin), func(s *terraform.Session) {
				state, err := s.PullState(t.Context())
				must(t, err)
				result, err := s.Plan(t.Context(), terraform.RefreshOnly)
				must(t, err)
				_, err = s.Schema(t.Context())
				must(t, err)
				if !result.HasState || result.Serial != stored.Serial || result.Lineage != stored.Lineage {
					t.Errorf("the plan started from %+v, want %+v", result, stored)
				}
				// Read last, to show that later commands do not append to it.
				if pulled := read(t, state); !json.Valid([]byte(pulled)) || !strings.Contains(pulled, stored.Lineage) {
					t.Errorf("pulled %s", pulled)
				}
			})
			opts := httpOptions(stack, bin)
			opts.Workspace = "typo"
			wantText(t, failedPlan(t, opts).Error(), "default", "--workspace")
		}
		wantOnlyReads(t, backend)
	})
}

func TestRemoteLock(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		stack := applied(t, bin, files{"main.tf": backend.Block() + builtIn})
		backend.Reset()
		opts := httpOptions(stack, bin)
		opts.Lock = true
		planOnce(t, opts)
		if seen := backend.Requests(); !slices.Contains(seen, "LOCK") || slices.Contains(seen, http.MethodPost) || backend.Locked() {
			t.Errorf("the backend saw %v; still locked: %v", seen, backend.Locked())
		}

		backend.SetLock("someone-else")
		wantText(t, failedPlan(t, opts).Error(), "locked by another run", "--lock-timeout")
		planOnce(t, httpOptions(stack, bin))
	})
}

func TestChangedBackendIsNeverMigrated(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		first, second := tftest.NewHTTPBackend(t), tftest.NewHTTPBackend(t)
		stack := applied(t, bin, files{"main.tf": builtIn})
		wantEmpty := func(backend *tftest.HTTPBackend) {
			stack.Write("backend.tf", backend.Block())
			withSession(t, httpOptions(stack, bin, "TF_CLI_ARGS_init=-force-copy -migrate-state"), func(s *terraform.Session) {
				if _, err := s.PullState(t.Context()); !errors.Is(err, terraform.ErrNoState) {
					t.Errorf("PullState() = %v, want ErrNoState", err)
				}
				result, err := s.Plan(t.Context(), terraform.RefreshOnly)
				must(t, err)
				if result.HasState {
					t.Errorf("the plan started from %+v", result)
				}
			})
			wantOnlyReads(t, backend)
		}
		wantEmpty(first) // from a local state

		stack.Run("init", "-force-copy")
		first.Reset()
		wantEmpty(second) // from another remote one
		if seen := first.Requests(); len(seen) > 0 {
			t.Errorf("the old backend saw %v", seen)
		}
	})
}

func TestBackendThatTheCallerMissedIsNeverMigrated(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		stack := applied(t, bin, files{"main.tf": builtIn})
		// Init empties a local state, without asking, if the backend has its twin.
		backend.SetState(read(t, stack.Dir, "terraform.tfstate"))
		stack.Write("backend.tf", backend.Block())
		wantText(t, failedPlan(t, options(stack, bin)).Error(), "not the one that was initialised")
	})
}

func TestPartialBackendConfig(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		backend := tftest.NewHTTPBackend(t)
		stack := tftest.NewStack(t, bin, files{
			"main.tf":  "terraform {\n  backend \"http\" {}\n}\n" + builtIn,
			"prod.hcl": fmt.Sprintf("address = %q\n", backend.URL),
		})
		wantText(t, failedPlan(t, httpOptions(stack, bin)).Error(), "the backend cannot be read", "--backend-config")

		stack.Run("init", "-backend-config=prod.hcl")
		stack.Run("apply", "-auto-approve")
		// The private init for a new module keeps what the stack's init was given.
		stack.Write("new.tf", `module "new" { source = "./new" }`)
		stack.Write("new/main.tf", "")
		result, _ := planOnce(t, httpOptions(stack, bin))
		wantChanges(t, result)

		stack.Remove(".terraform")
		result, _ = planOnce(t, httpOptions(stack, bin, "TF_CLI_ARGS_init=-backend-config prod.hcl"))
		wantChanges(t, result)
	})
}

func TestBackendThatRefuses(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusInternalServerError)
		}))
		defer server.Close()
		address := strings.Replace(server.URL, "://", "://admin:hunter2@", 1) + "/state?sig=s3cr3t"
		stack := tftest.NewStack(t, bin, files{
			"main.tf": fmt.Sprintf("terraform {\n  backend \"http\" {\n    address = %q\n    retry_max = 0\n  }\n}\n", address),
		})
		failure := failedPlan(t, httpOptions(stack, bin))
		wantText(t, failure.Error(), "the backend cannot be read", "credentials")
		wantNoText(t, fmt.Sprint(failure, failure.Diagnostics), "hunter2", "s3cr3t")
	})
}

func TestLocalBackendSettings(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		code := func(path string) string {
			return fmt.Sprintf("terraform {\n  backend \"local\" { path = %q }\n}\n", path) + builtIn
		}
		stack := tftest.NewStack(t, bin, files{"main.tf": code("code.tfstate"), "other.hcl": `path = "other.tfstate"`})
		stack.Run("init", "-backend-config=path=../init.tfstate")
		stack.Run("apply", "-auto-approve")
		opts := options(stack, bin)
		opts.Backend = terraform.Backend{Type: "local", Path: "code.tfstate"}
		// Terraform must read the very file that LocalState names.
		wantState := func(name string, changes ...string) {
			withSession(t, opts, func(s *terraform.Session) {
				if path, ok, err := s.LocalState(); filepath.Base(path) != name || !ok || err != nil {
					t.Errorf("LocalState() = %q, %v, %v; want %s", path, ok, err, name)
				}
				wantChanges(t, plan(t, s, terraform.Normal), changes...)
			})
		}
		wantState("init.tfstate")

		opts.BackendConfig = []string{"other.hcl"}
		wantState("other.tfstate", "terraform_data.a")

		stack.Write("main.tf", code("edited.tfstate"))
		opts.Backend.Path, opts.BackendConfig = "edited.tfstate", nil
		wantState("edited.tfstate", "terraform_data.a")
	})
}

func TestComputedLocalPathIsLeftToTheBinary(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		if bin.Name != "tofu" {
			return // only OpenTofu allows variables there
		}
		stack := applied(t, bin, files{"main.tf": builtIn + `
variable "env" { default = "prod" }
terraform {
  backend "local" { path = "${var.env}.tfstate" }
}`})
		stack.Remove(".terraform")
		opts := options(stack, bin)
		opts.Backend = terraform.Backend{Type: "local", Computed: true}
		withSession(t, opts, func(s *terraform.Session) {
			if path, ok, err := s.LocalState(); ok || err != nil {
				t.Errorf("LocalState() = %q, %v, %v", path, ok, err)
			}
			wantChanges(t, plan(t, s, terraform.Normal))
		})
	})
}

func TestNoLocalStateIsCreated(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		opts := options(tftest.NewStack(t, bin, files{"main.tf": builtIn}), bin)
		opts.Lock = true
		withSession(t, opts, func(s *terraform.Session) {
			if _, err := s.PullState(t.Context()); !errors.Is(err, terraform.ErrNoState) {
				t.Errorf("PullState() = %v, want ErrNoState", err)
			}
			wantChanges(t, plan(t, s, terraform.Normal), "terraform_data.a")
		})
	})
}
