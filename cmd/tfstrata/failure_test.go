package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func TestAFailedPlanGetsOneMessageAndKeepsTheRest(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		s := tftest.NewStack(t, bin, map[string]string{"main.tf": oneObject})
		s.Apply()
		for _, c := range []struct{ file, code, cause, fix string }{
			{"bad.tf", `variable "region" {}`, `"region"`, "--var-file"},
			{"bad.tf", `output "o" { value = local.nope }`, "bad.tf:1", "try again"},
			{"bad.tf", `data "fixture_object" "x" { name = "absent" }`, "data.fixture_object.x", "try again"},
			{"terraform.tfvars", `password = "CANARY-unclosed`, "terraform.tfvars", "Correct the file"},
			{"override.tf", "resource \"fixture_object\" \"a\" {\n  zone = \"b\"\n  lifecycle { prevent_destroy = true }\n}", "prevent_destroy", "try again"},
		} {
			s.Write(c.file, c.code)
			if got := live(t, bin, s, "audit", "--fail-on", "info").failsOnce(c.cause, c.fix); got.State == nil || got.Lock == nil {
				t.Errorf("with %s, the report lacks the state or the lock file", c.code)
			}
			s.Remove(c.file)
		}
	})
}

func TestAnUnreachableBackendGetsOneMessage(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		defer server.Close()
		s := tftest.NewStack(t, bin, map[string]string{
			"main.tf": fmt.Sprintf("terraform {\n  backend \"http\" {\n    address = %q\n    retry_max = 0\n  }\n}", server.URL),
		})
		live(t, bin, s, "audit").failsOnce("the backend cannot be read", "--backend-config")
		live(t, bin, s, "state").failsOnce("the state at "+server.URL+" cannot be read", "Check the endpoint")
	})
}

func TestNoStateIsNeverClean(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		for _, backend := range []string{"", tftest.NewHTTPBackend(t).Block()} {
			s := tftest.NewStack(t, bin, map[string]string{"main.tf": backend + `resource "terraform_data" "a" {}`})
			s.Run("init")
			for _, command := range []string{"audit", "state", "order", "drift"} {
				if got := live(t, bin, s, command).failsOnce("has no state", "wrong workspace"); got.Drift != nil || got.Destroy != nil {
					t.Errorf("%s answers without a state: %+v", command, got)
				}
			}
		}
	})
}
