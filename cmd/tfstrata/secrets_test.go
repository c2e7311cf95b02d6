package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

const plantedCode = tftest.Providers + `
variable "marked" {
  type      = list(string)
  sensitive = true
}
variable "named" { type = list(string) }
variable "keys" { type = set(string) }

resource "fixture_object" "app" {
  count       = length(var.named)
  name        = "app-${count.index}"
  password    = var.marked[count.index]
  description = var.named[count.index]
  lifecycle { ignore_changes = [description] }
}

resource "fixture_object" "user" {
  for_each  = var.keys
  name      = "user-${substr(sha1(each.key), 0, 6)}"
  parent_id = fixture_object.app[0].id
}

resource "fixture_object" "vault" {
  name     = "vault"
  password = jsonencode({ stage = "prod", port = 5432, user = "admin", region = "eu-west-1" })
  tags     = { "secret-owner" = "team-payments" }
}

resource "fixture_object" "open" {
  for_each    = toset(["prod", "admin", "team-payments"])
  name        = "open-${each.key}"
  description = "prod"
  size        = 5432
  tags        = { region = "eu-west-1" }
}
`

// planted is a drifted stack, in the midst of a refactor, that is full of secrets.
type planted struct {
	*tftest.Stack
	*tftest.Planter
	// older and newer are its state before and after the drift, in one folder.
	older, newer string
}

func plant(t *testing.T, bin tftest.Binary, seed uint64) planted {
	t.Helper()
	const objects = 30
	p, backups := tftest.NewPlanter(seed), t.TempDir()
	var secrets, marked, named []string
	for i := range objects {
		secrets = append(secrets, p.Secret())
		marked, named = append(marked, p.Wrapped(p.Document("relay", secrets[i]))), append(named, p.Wrapped(p.Named()))
	}
	values, err := json.Marshal(map[string][]string{"marked": marked, "named": named, "keys": secrets[:3]})
	succeed(t, err)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": plantedCode, "terraform.tfvars.json": string(values)})
	s.Apply()

	for i := range objects {
		s.Edit(fmt.Sprint("app-", i), func(object map[string]any) {
			// The secret of one object turns up in another, under a name that tells nothing.
			copied := secrets[(i+1)%objects]
			object["policy"] = p.Wrapped(p.Document("peer", copied))
			object["description"] = p.Wrapped(p.Named())
			object["tags"] = map[string]string{"note": "see " + copied, copied: "key"}
		})
	}
	s.Edit("open-prod", func(object map[string]any) {
		object["description"], object["size"], object["tags"] = "dev", 6432, map[string]string{"region": "us-east-2"}
	})

	planted := planted{s, p, filepath.Join(backups, "older.tfstate"), filepath.Join(backups, "newer.tfstate")}
	succeed(t, os.WriteFile(planted.older, []byte(s.Run("state", "pull")), 0o600))
	s.Run("apply", "-refresh-only", "-auto-approve", "-input=false", "-state-out="+planted.newer)
	renamed := strings.NewReplacer(`"fixture_object" "user"`, `"fixture_object" "member"`, `"fixture_object" "open"`, `"fixture_object" "public"`)
	s.Write("main.tf", renamed.Replace(plantedCode))
	return planted
}

// run fails on a planted secret in any encoding, and on an error.
func (p planted) run(t *testing.T, args ...string) outcome {
	t.Helper()
	o := execute(t, p.Env, "", args...)
	if o.code == 1 || o.stdout == "" {
		t.Errorf("tfstrata %s exits %d with no report:\n%s", strings.Join(args, " "), o.code, o.stderr)
	}
	if i := slices.IndexFunc(p.Tells, func(tell string) bool { return strings.Contains(o.stdout+o.stderr, tell) }); i >= 0 {
		t.Errorf("tfstrata %s printed the encoded secret %s:\n%s", strings.Join(args, " "), p.Tells[i], o.stdout)
	}
	return o
}

func TestNoCommandPrintsAPlantedSecretInAnyFormat(t *testing.T) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		p := plant(t, bin, uint64(len(bin.Name)))
		bundle, saved := filepath.Join(t.TempDir(), "evidence.zip"), filepath.Join(t.TempDir(), "audit.json")
		execute(t, p.Env, "", "capture", p.Dir, "--binary", bin.Path, "--output", bundle).exits(0)
		succeed(t, os.WriteFile(saved, []byte(p.run(t, "audit", p.Dir, "--binary", bin.Path, "--format", "json").stdout), 0o600))

		for _, command := range [][]string{
			{"audit", bundle}, {"drift", bundle}, {"check", bundle}, {"order", bundle}, {"state", bundle}, {"lock", bundle},
			{"audit", p.Dir, "--offline"}, {"check", p.Dir, "--offline"}, {"order", p.Dir, "--offline"},
			{"order", p.newer}, {"order", p.newer, "--remove", "fixture_object.app"}, {"order", p.newer, "--why", "fixture_object.user", "fixture_object.app"},
			{"state", p.newer}, {"diff", p.older, p.newer}, {"merge", saved},
			{"timeline", filepath.Dir(p.older)}, {"timeline", filepath.Dir(p.older), "--address", "fixture_object.app"},
		} {
			formats := []string{"html", "json", "junit", "markdown", "prometheus", "sarif", "table"}
			if command[0] == "order" {
				formats = append(formats, "dot", "mermaid")
			}
			for _, format := range formats {
				p.run(t, slices.Concat(command, []string{"--format", format})...)
			}
			p.run(t, slices.Concat(command, []string{"--min-severity", "info"})...)
		}

		for _, mode := range []string{"--adopt", "--ignore", "--revert"} {
			p.run(t, "fix", p.Dir, "--binary", bin.Path, mode, "--format", "json")
		}

		for _, command := range [][]string{{"merge", saved}, {"drift", bundle}, {"diff", p.older, p.newer}} {
			p.run(t, append(command, "--min-severity", "info")...).shows(`fixture_object.open["prod"]`, `"prod" → "dev"`, "5432 → 6432", `"eu-west-1" → "us-east-2"`)
		}
		p.run(t, "query", ".", p.newer).shows(`"description":"dev"`, `"description":"prod"`, `"size":5432`, `"key":"admin"`)
		p.run(t, "order", p.newer).shows(`open["admin"]`, `user["(sensitive)"]`, `user["(sensitive)#2"]`, `user["(sensitive)#3"]`)
		p.run(t, "order", bundle).shows(`open["team-payments"]`)
		if moved := p.run(t, "check", bundle, "--emit-moved").shows("to = fixture_object.public").stdout; strings.Contains(moved, "(sensitive)") {
			t.Errorf("a fix has a withheld key:\n%s", moved)
		}
	})
}

func TestAFixNeverHoldsAWithheldKey(t *testing.T) {
	t.Parallel()
	const code = tftest.Providers + `
variable "token" {
  default   = "CANARY-token"
  sensitive = true
}
resource "fixture_object" "user" {
  name     = "ann"
  password = var.token
  %s
}
`
	bin := tftest.Terraform(t)
	s := tftest.NewStack(t, bin, map[string]string{"main.tf": fmt.Sprintf(code, "for_each = toset([nonsensitive(var.token)])")})
	s.Apply()
	live(t, bin, s, "state").exits(0)
	s.Write("main.tf", fmt.Sprintf(code, ""))

	stack := live(t, bin, s, "check").exits(2).shows("The exact fix is not shown").stack()
	wantEqual(t, "address", stack.Findings[0].Address, `fixture_object.user["(sensitive)"]`)
	if fix := stack.Findings[0].Fix; strings.Contains(fix, "(sensitive)") || len(stack.Moves) > 0 {
		t.Errorf("the moves are %v, and the fix is\n%s", stack.Moves, fix)
	}
	if moved := execute(t, s.Env, "", "check", s.Dir, "--emit-moved").exits(2); moved.stdout != "" {
		t.Errorf("it emits\n%s", moved.stdout)
	}
}
