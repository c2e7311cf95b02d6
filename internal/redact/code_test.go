package redact_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// Just the lines with CANARY or 777 hold a secret.
var codeWithSecrets = map[string]string{
	"main.tf": `variable "pin" {
  sensitive = true
  default   = 777
}
variable "api_token" { default = "CANARY-default" }
locals {
  copy = "https://example.com/?x=CANARY-known-elsewhere"
  name = "web" # the password is in the vault
  old  = 1     # password="CANARY-comment1"
  env = [
    { name = "STAGE", value = "prod" },
    { name = "DB_PASSWORD", value = "CANARY-pair" },
    { name = "DB_PASSWORD", value = var.pin },
  ]
  salt  = "CANARY-salt"
  mixed = "${local.salt}-${local.stage}"
  stage = "prod"
  users = {
    ann = { size = 1000000 }
    bob = { word = "CANARY-word" }
  }
  arguments = [
    "--token",
    "CANARY-flag",
  ]
}
resource "aws_db_instance" "a" {
  password        = var.passwords["prod"]
  master_password = coalesce(var.pin, "CANARY-fallback")
  password_length = 16
}
resource "aws_db_instance" "b" {
  password = sha256("${local.mixed}${each.value.word}${var.pepper}")
  pepper   = "open-to-all"
}
resource "aws_ssm_parameter" "a" {
  value = "CANARY"
}
`,
	"terraform.tfvars":      "size = 1\npepper = \"CANARY-pepper\"\npin = 777\ndb = {\n  host = \"db\"\n  password = \"CANARY\"\n}\n",
	"prod.auto.tfvars.json": "{\n  \"size\": 1,\n  \"pin\": 777,\n  \"db\": {\n    \"secret\": \"CANARY\"\n  }\n}",
}

func TestLinesFindsSecretsAndNoReferences(t *testing.T) {
	t.Parallel()
	code, err := config.Load(config.Memory{"main.tf": []byte(codeWithSecrets["main.tf"])}, config.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := redact.New()
	r.Learn("key", "CANARY-known-elsewhere")
	for name, text := range codeWithSecrets {
		var want []int
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, "CANARY") || strings.Contains(line, "777") {
				want = append(want, i+1)
			}
		}
		if diff := cmp.Diff(want, slices.Sorted(maps.Keys(r.InCode(code).Lines(name, []byte(text), strings.HasSuffix(name, ".json")).Secrets))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
