package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/report"
)

// All but the first objects of a type are kept compressed, and a copy can come before the secret.
func TestSecretsAreFoundThroughoutALargeState(t *testing.T) {
	const count = 2000
	var instances []string
	for i := range count {
		password, note := "", "nothing to tell of this one"
		switch i {
		case count - 2:
			note = "log in with CANARY-4f9a1c77e2"
		case count - 1:
			password = "CANARY-4f9a1c77e2"
		}
		instances = append(instances, fmt.Sprintf(`{"index_key": %d, "attributes": {"id": "db-%[1]d", "password": %q, "note": %q}}`, i, password, note))
	}
	dir := folderOf(t, map[string]string{
		"main.tf":             fmt.Sprintf("resource \"acme_db\" \"main\" {\n  count = %d\n}\n", count),
		".terraform.lock.hcl": "provider \"registry.terraform.io/hashicorp/acme\" {\n  version = \"1.0.0\"\n}\n",
		"terraform.tfstate": `{"version": 4, "terraform_version": "1.15.5", "serial": 1, "lineage": "large", "resources": [{"mode": "managed", "type": "acme_db", "name": "main",
			"provider": "provider[\"registry.terraform.io/hashicorp/acme\"]", "instances": [` + strings.Join(instances, ",") + "]}]}",
	})
	wantEqual(t, "secrets", offline(t, "audit", dir, "--offline", "--format", "json").stack().State.Secrets, []report.Secret{
		{Address: "acme_db.main[1998]", Path: "note", Reason: report.SecretCopy},
		{Address: "acme_db.main[1999]", Path: "password", Reason: report.SecretName},
	})
}
