//go:build linux

package driver_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/tfstrata/tfstrata/internal/driver"
	"github.com/tfstrata/tfstrata/internal/tftest"
)

// hcpMock serves as much of HCP Terraform's API as reading needs. It has one
// workspace, "prod", that executes locally. It refuses and counts all writes.
// Only on Linux can the environment make Terraform trust its certificate.
func hcpMock(t *testing.T, state string) (host, trust string, writes *atomic.Int64) {
	const prod = `{"id":"ws-prod","type":"workspaces","attributes":{"name":"prod","execution-mode":"local","terraform-version":"latest","tag-names":["app"]}}`
	var answers map[string]string
	writes = new(atomic.Int64)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("TFP-API-Version", "2.6")
		switch answer, known := answers[r.URL.Path]; {
		case r.Method != http.MethodGet:
			writes.Add(1)
			w.WriteHeader(http.StatusForbidden)
		case !known:
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprint(w, answer)
		}
	}))
	host = server.Listener.Addr().String()
	answers = map[string]string{
		"/.well-known/terraform.json":                      `{"tfe.v2":"/api/v2/"}`,
		"/api/v2/ping":                                     "",
		"/api/v2/organizations/acme/entitlement-set":       `{"data":{"id":"acme","type":"entitlement-sets","attributes":{"operations":true}}}`,
		"/api/v2/organizations/acme/workspaces":            `{"data":[` + prod + `],"meta":{"pagination":{"current-page":1,"total-pages":1}}}`,
		"/api/v2/organizations/acme/workspaces/prod":       `{"data":` + prod + `}`,
		"/api/v2/workspaces/ws-prod":                       `{"data":` + prod + `}`,
		"/api/v2/workspaces/ws-prod/current-state-version": `{"data":{"id":"sv","type":"state-versions","attributes":{"hosted-state-download-url":"https://` + host + `/state"}}}`,
		"/state": state,
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return host, "SSL_CERT_FILE=" + write(t, filepath.Join(t.TempDir(), "ca.pem"), string(certificate)), writes
}

func TestCloudBlock(t *testing.T) {
	each(t, func(t *testing.T, bin tftest.Binary) {
		const code = `resource "terraform_data" "a" {}`
		stack := applied(t, bin, files{"main.tf": code})
		host, trust, writes := hcpMock(t, read(t, stack.Dir, "terraform.tfstate"))
		stack.Remove("terraform.tfstate")
		with := func(workspaces, selected string) driver.Options {
			stack.Write("cloud.tf", fmt.Sprintf("terraform {\ncloud {\nhostname = %q\norganization = \"acme\"\ntoken = \"CANARY\"\n%s\n}\n}", host, workspaces))
			opts := options(stack, bin, trust, "TF_WORKSPACE="+selected)
			opts.Backend.Type = "cloud"
			return opts
		}
		const tagged = `workspaces { tags = ["app"] }`
		for workspaces, selected := range map[string]string{`workspaces { name = "prod" }`: "", tagged: "prod"} {
			result, _ := planOnce(t, with(workspaces, selected))
			wantChanges(t, result)
		}
		wantText(t, failedPlan(t, with(tagged, "pord")).Error(), "does not exist")
		wantText(t, failedPlan(t, with("", "pord")).Error(), "TF_WORKSPACE", "workspaces block")
		if n := writes.Load(); n > 0 {
			t.Errorf("the server saw %d writes", n)
		}
		wantText(t, failedPlan(t, with(`workspaces { name = "pord" }`, "")).Error(), "the workspace does not exist")
	})
}
