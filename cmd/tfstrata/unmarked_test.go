package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// unmarked holds two states from Terraform 1.5. A shipped table covers their
// random_password, and none their fixture_object.
const unmarked = "../../fixtures/unmarked/"

var onUnmarkedStates = [][]string{
	{"diff", unmarked + "1.tfstate", unmarked + "2.tfstate"},
	{"timeline", unmarked, "--address", "fixture_object.app"},
	{"query", ".", unmarked + "2.tfstate"},
}

func TestAnOldStateKeepsWhatOnlyItsProviderCallsSensitive(t *testing.T) {
	t.Parallel()
	const passwords = `.[] | select(.type == "random_password").attributes | .result, .bcrypt_hash`
	secrets := strings.Fields(offline(t, "query", "-r", "--reveal", passwords, unmarked+"2.tfstate").exits(0).stdout)
	wantEqual(t, "the length of the password", len(secrets[0]), 17)
	for _, command := range append(slices.Clone(onUnmarkedStates), []string{"timeline", unmarked, "--address", "random_password.db"}) {
		o := offline(t, command...).exits(0)
		if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(o.stdout, secret) }) {
			t.Errorf("%s prints a password:\n%s", command[0], o.stdout)
		}
	}
	offline(t, onUnmarkedStates[0]...).shows("result: changed (sensitive)", "length: 16 → 17")
}

func TestAnOldStateWithNoSchemaFailsClosed(t *testing.T) {
	t.Parallel()
	for _, command := range onUnmarkedStates {
		o := offline(t, command...).exits(0).shows("description")
		if all := o.stdout + o.stderr; strings.Contains(all, "generation") || !strings.Contains(all, "--schema") {
			t.Errorf("%s should withhold the description, and say how to see it:\n%s", command[0], all)
		}
	}
}

func TestAnOldStateUsesAnySchemaThatCanBeHad(t *testing.T) {
	t.Parallel()
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": tftest.Providers + `resource "fixture_object" "app" { name = "app" }`})
	s.Apply()
	schema := filepath.Join(t.TempDir(), "schema.json")
	succeed(t, os.WriteFile(schema, []byte(s.Run("providers", "schema", "-json")), 0o600))
	s.Edit("app", func(object map[string]any) { object["size"] = 2 })
	live(t, bin, s, "drift").exits(2) // fills the cache

	for _, command := range onUnmarkedStates {
		offline(t, slices.Concat(command, []string{"--schema", schema})...).exits(0).shows("generation 2")
		execute(t, s.Env, "", command...).exits(0).shows("generation 2")
	}

	// In a stack's folder, with an empty cache, its providers are asked.
	s.Write("terraform.tfstate", strings.ReplaceAll(fileText(t, filepath.Join(s.Dir, "terraform.tfstate")), `"terraform_version": "1.`, `"terraform_version": "1.5.`))
	execute(t, append(s.Env, "TFSTRATA_CACHE_DIR="+t.TempDir()), "", "query", ".[].attributes.tier", s.Dir, "--offline").exits(0).shows("(sensitive)")
	execute(t, append(s.Env, "TFSTRATA_CACHE_DIR="+t.TempDir()), "", "query", ".[].attributes.tier", s.Dir).exits(0).shows("standard")
}
