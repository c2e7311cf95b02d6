package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

// secret writes an object that has no name, and the arguments of any other such.
func secret(label string, lines ...string) string {
	return fmt.Sprintf("resource \"terraform_data\" %q {\n  input = 32\n  %s\n}\n", label, strings.Join(lines, "\n  "))
}

func destroyed(from string) string { return strings.Replace(removed(from), "false", "true", 1) }

// movesNothing wants just destroy warnings, the reason in one of them, and no moved block.
func (r refactor) movesNothing(why string, want ...string) {
	r.t.Helper()
	for _, flag := range []string{"--offline=true", "--offline=false"} {
		s := live(r.t, r.bin, r.Stack, "check", "--base", "HEAD", flag).exits(0).stack()
		var addresses []string
		var messages string
		for _, finding := range findingsOf(s, "destroy") {
			addresses, messages = append(addresses, finding.Address), messages+finding.Message
		}
		wantEqual(r.t, "destroyed", addresses, want)
		wantEqual(r.t, "moved blocks", len(s.Moves), 0)
		r.holds(messages, why)
	}
}

func TestNamelessObjectsGoByTheirModule(t *testing.T) {
	call := func(label, name string) string {
		return fmt.Sprintf("module %q {\n  source = \"./m\"\n  name = %q\n}\n", label, name)
	}
	module := tftest.Providers + secret("password") + `variable "name" {}
module "key" { source = "../key" }
resource "terraform_data" "hash" { input = terraform_data.password.id }
resource "fixture_object" "this" {
  name        = var.name
  description = terraform_data.password.id
}`
	eachRefactor(t, call("redis", "redis"), func(r refactor) {
		r.edit(call("billing", "billing")).Run("get")
		r.movesNothing("the named objects in their modules differ", "module.redis.fixture_object.this",
			"module.redis.terraform_data.hash", "module.redis.terraform_data.password", "module.redis.module.key.terraform_data.key")

		found := r.edit(call("billing", "redis")).findsEitherWay(2, "rename-without-moved module.redis.fixture_object.this")
		wantEqual(r.t, "inferred", strings.Contains(found[0].Message, "inferred"), false)
		r.Write("moved.tf", pasteable(found[0]))
		r.terraform("plan", "0 to add, 0 to change, 0 to destroy")
	}, "m/main.tf", module, "key/main.tf", `resource "terraform_data" "key" { input = "ED25519" }`)
}

func TestNamelessObjectsGoByTheirUsers(t *testing.T) {
	code := func(label, user string) string {
		return secret(label) + named(user, user+"-${terraform_data."+label+".id}")
	}
	eachRefactor(t, code("suffix", "bucket"), func(r refactor) {
		r.edit(code("q", "queue")).movesNothing("what used this one does not use that one", "fixture_object.bucket", "terraform_data.suffix")

		r.edit(secret("q")+named("other", "bucket-${terraform_data.q.id}")+destroyed("terraform_data.suffix")).
			movesNothing("a removed block", "fixture_object.bucket", "terraform_data.suffix")

		found := r.edit(code("q", "bucket")+named("queue", "queue-${terraform_data.q.id}")).findsEitherWay(2, "rename-without-moved terraform_data.suffix")
		r.Write("moved.tf", pasteable(found[0]))
		r.terraform("plan", "1 to add, 0 to change, 0 to destroy")
	})
}

func TestInferredRenameCanBeDenied(t *testing.T) {
	eachRefactor(t, secret("a"), func(r refactor) {
		found := r.edit(secret("b")).findsEitherWay(2, "rename-without-moved terraform_data.a")
		r.holds(found[0].Message, "is inferred", "a removed block with destroy = true")
		r.edit(secret("b")+pasteable(found[0])).terraform("plan", "0 to add, 0 to change, 0 to destroy")

		r.edit(secret("b")+destroyed("terraform_data.a")).movesNothing("a removed block", "terraform_data.a")
	})
}

func TestWhatIsSwitchedOffIsNotRenamed(t *testing.T) {
	keyed := func(keys, user string) string {
		return fmt.Sprintf("resource \"terraform_data\" \"each\" {\n  for_each = toset([%s])\n  input = each.key\n}\n", keys) + block("app", "description = "+user+".id")
	}
	both := keyed(`"a", "b"`, `terraform_data.each["b"]`)
	eachRefactor(t, secret("redis", "count = 1")+secret("spare", "count = 0")+both, func(r refactor) {
		r.edit(secret("redis", "count = 0")+secret("grafana")+both).movesNothing("still declares terraform_data.redis", "terraform_data.redis[0]")
		r.edit(secret("spare", "count = 1")+both).movesNothing("both were declared at HEAD", "terraform_data.redis[0]")

		takenOut := secret("redis", "count = 1") + keyed(`"a"`, "terraform_data.b") + `resource "terraform_data" "b" { input = "b" }`
		r.edit(takenOut).findsEitherWay(2, `rename-without-moved terraform_data.each["b"]`)
	})
}

func TestProvisionersTellNamelessObjectsApart(t *testing.T) {
	job := func(label, command string) string {
		return fmt.Sprintf("resource \"terraform_data\" %q {\n  provisioner \"local-exec\" { command = \"echo %s\" }\n}\n", label, command)
	}
	eachRefactor(t, block("db")+job("migrate", "migrate ${fixture_object.db.id}"), func(r refactor) {
		r.edit(block("db")+job("warm", "warm")).movesNothing("their provisioners differ", "terraform_data.migrate")
		r.holds(findingsOf(live(r.t, r.bin, r.Stack, "check").exits(0).stack(), "destroy")[0].Message, "--base")

		r.edit(named("main", "db")+job("upgrade", "migrate ${fixture_object.main.id}")).findsEitherWay(2,
			"rename-without-moved fixture_object.db", "rename-without-moved terraform_data.migrate")
	})
}

func TestOfflineNamesWhatItCannotEvaluate(t *testing.T) {
	const list = "resource \"fixture_object\" \"list\" {\n  count = 2\n  name = split(\",\", file(\"list.txt\"))[count.index]\n}\n"
	fromFile := func(label string) string {
		return `resource "fixture_object" "` + label + `" { name = file("name.txt") }` + "\n"
	}
	eachRefactor(t, fromFile("t")+list, func(r refactor) {
		gaps := func() string {
			return strings.Join(live(r.t, r.bin, r.Stack, "check", "--offline").exits(0).stack().NotChecked, "\n")
		}
		r.edit(fromFile("u")+list).finds(2, "", "rename-without-moved fixture_object.t")
		r.holds(gaps(), "renamed to fixture_object.u", "instances of fixture_object.list shift")

		r.edit(fromFile("t") + fromFile("u") + list)
		wantEqual(r.t, "named with nothing destroyed", strings.Contains(gaps(), "fixture_object.u"), false)
	}, "name.txt", "t", "list.txt", "a,b")
}
