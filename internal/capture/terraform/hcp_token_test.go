//go:build unix

package terraform

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

func TestTokenComesFromWhereTerraformTakesIt(t *testing.T) {
	sent := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusNotFound)
	}))
	defer server.Close()
	home := t.TempDir()
	helper := filepath.Join(home, ".terraform.d/plugins/terraform-credentials-mock")
	if writeFile(helper, []byte("#!/bin/sh\necho '{\"token\": \"helper\"}'\n")) != nil || os.Chmod(helper, 0o700) != nil {
		t.Fatal("cannot write the helper")
	}
	const withHelper = "credentials_helper \"mock\" {}\n"
	const withBoth = withHelper + `credentials "tfe.test" { token = "file" }`
	for want, c := range map[string]struct{ backend, variable, config string }{
		"backend":  {"backend", "variable", withBoth},
		"variable": {"", "variable", withBoth},
		"file":     {"", "", withBoth},
		"helper":   {"", "", withHelper},
	} {
		config := fmt.Appendf(nil, "host \"tfe.test\" { services = { \"tfe.v2\" = %q } }\n%s", server.URL, c.config)
		if err := writeFile(filepath.Join(home, ".terraformrc"), config); err != nil {
			t.Fatal(err)
		}
		s := &Session{env: environment{"HOME": home, "TF_TOKEN_tfe_test": c.variable}}
		client, err := s.connect(t.Context(), store.Config{Transport: store.NewTransport(nil)}, "tfe.test", c.backend)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = client.Workspace(t.Context(), "org", "web") // only the request matters
		if got := <-sent; got != "Bearer "+want {
			t.Errorf("got %q, want the token of the %s", got, want)
		}
	}
}
