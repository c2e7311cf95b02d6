package terraform_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func TestLocalWorkspaces(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := tftest.NewStack(t, bin, files{"main.tf": builtIn})
		stack.Run("workspace", "new", "prod")
		stack.Apply()
		stack.Run("workspace", "new", "selected")

		for _, c := range []struct{ flag, env, want string }{
			{"", "", "selected"}, {"", "prod", "prod"}, {"default", "prod", "default"},
		} {
			opts := options(stack, bin, "TF_WORKSPACE="+c.env)
			opts.Workspace = c.flag
			result, _ := planOnce(t, opts)
			change := result.ResourceChanges[0].Change
			if got := change.After.(map[string]any)["input"]; got != c.want || change.Actions.NoOp() != (c.want == "prod") {
				t.Errorf("%+v: planned %v in %v", c, change.Actions, got)
			}
		}

		for _, typo := range []string{"prdo", "..", "prod/../prod"} {
			failure := failedPlan(t, options(stack, bin, "TF_WORKSPACE="+typo))
			wantText(t, failure.Error(), "does not exist", "default, prod, selected")
		}
	})
}

// consul serves workspaces that hold no resources, through the part of Consul's
// API that reading needs. Anything else would be a lock or a write.
func consul(t *testing.T, workspaces ...string) (block string) {
	const state = `{"version": 4, "terraform_version": "1.3.0", "serial": 7, "lineage": %q}`
	keys := []string{}
	for _, name := range workspaces {
		keys = append(keys, "stack-env:"+name)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := strings.TrimPrefix(r.URL.Path, "/v1/kv/")
		var reply any = []map[string]any{{"Key": key, "Value": fmt.Appendf(nil, state, key)}}
		switch {
		case r.Method != http.MethodGet:
			t.Errorf("the backend saw %s %s", r.Method, r.URL)
		case r.URL.Query().Has("keys"):
			reply = keys
		case key != "stack" && !slices.Contains(keys, key):
			t.Errorf("the missing workspace %s was read", key)
		}
		if err := json.NewEncoder(w).Encode(reply); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	// Unless told not to, this backend locks to open a workspace, whatever -lock says.
	return fmt.Sprintf("terraform {\n  backend \"consul\" {\n    address = %q\n    path = \"stack\"\n    lock = false\n  }\n}\n", server.Listener.Addr())
}

func TestRemoteWorkspaceIsNeverCreated(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		stack := tftest.NewStack(t, bin, files{"main.tf": consul(t, "prod")})
		opts := options(stack, bin)
		opts.Backend.Type = "consul"
		for _, initialised := range []bool{false, true} {
			if initialised {
				stack.Run("init")
			}
			opts.Workspace = "prdo"
			failure := failedPlan(t, opts).Error()
			wantText(t, failure, `"prdo" does not exist`, "--workspace")
			if initialised {
				wantText(t, failure, "default, prod")
			}

			opts.Workspace = "prod"
			withSession(t, opts, func(s *terraform.Session) {
				state, err := s.PullState(t.Context())
				must(t, err)
				wantText(t, read(t, state), "stack-env:prod")
				if names, err := s.Workspaces(t.Context()); !slices.Equal(names, []string{"default", "prod"}) {
					t.Errorf("Workspaces() = %v, %v", names, err)
				}
			})
		}

		// Init would quietly fall back to a backend's only workspace.
		stack.Write("main.tf", consul(t))
		wantText(t, failedPlan(t, opts).Error(), `"prod" does not exist`, "has: default")
	})
}
