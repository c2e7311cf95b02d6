package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func TestSwappedKeysAreNoRename(t *testing.T) {
	code := func(users, teams string) string {
		return fmt.Sprintf(`resource "terraform_data" "token" {
  for_each = toset([%s])
  input    = 16
}
module "team" {
  source   = "./m"
  for_each = { %s }
  name     = each.value
}
`, users, teams)
	}
	module := tftest.Providers + "variable \"name\" {}\nresource \"fixture_object\" \"this\" { name = var.name }\nresource \"terraform_data\" \"bare\" {}\n"
	eachRefactor(t, code(`"ann", "bob"`, `a = "red", b = "blue"`), func(r refactor) {
		r.edit(code(`"ann", "cy"`, `a = "red", c = "green"`)).findsEitherWay(0,
			`destroy terraform_data.token["bob"]`, `destroy module.team["b"].fixture_object.this`, `destroy module.team["b"].terraform_data.bare`)

		found := r.edit(code(`"ann", "bob"`, `x = "red", y = "blue"`)).findsEitherWay(2,
			`rename-without-moved module.team["a"].fixture_object.this`, `rename-without-moved module.team["b"].fixture_object.this`)
		r.Write("moved.tf", pasteable(found[0])+pasteable(found[1]))
		r.terraform("plan", "0 to add, 0 to change, 0 to destroy")
	}, "m/main.tf", module)
}

func TestAttachmentToAnotherParentIsNoRename(t *testing.T) {
	attached := func(parent string) string {
		return block(parent) + fmt.Sprintf("resource \"terraform_data\" \"on_%s\" {\n  input = \"read-only\"\n  triggers_replace = fixture_object.%[1]s.id\n}\n", parent)
	}
	child := func(label, parent string) string {
		return named(label, "default", "parent_id = fixture_object."+parent+".id")
	}
	both := block("east") + block("west")
	eachRefactor(t, attached("old")+both+child("in_east", "east"), func(r refactor) {
		r.edit(attached("new")+both+child("in_west", "west")).finds(0, "",
			"destroy fixture_object.in_east", "destroy fixture_object.old", "destroy terraform_data.on_old")

		edited := strings.Replace(child("renamed", "east"), "\n", "\n  zone = \"b\"\n", 1)
		r.edit(attached("old")+both+edited).findsEitherWay(2, "rename-without-moved fixture_object.in_east")
	})
}

func TestImportOfWhatIsDestroyedIsARename(t *testing.T) {
	eachRefactor(t, block("old"), func(r refactor) {
		code := named("new", "old") + imported("fixture_object.new", "obj-old")
		r.edit(code).terraform("plan", "1 to import", "1 to destroy")
		found := r.finds(2, "", "rename-without-moved fixture_object.old")
		r.edit(code+pasteable(found[0])).terraform("plan", "0 to destroy")
	})
}

func TestRenumberingIsNoShift(t *testing.T) {
	code := func(first int) string {
		return fmt.Sprintf("resource \"fixture_object\" \"rule\" {\n  count = 3\n  name = \"rule${count.index}\"\n  size = count.index + %d\n}\n", first)
	}
	eachRefactor(t, code(1), func(r refactor) { r.edit(code(2)).findsEitherWay(0) })
}

func TestShiftIsNotKeyedByASecret(t *testing.T) {
	code := func(hosts string) string {
		return "locals { hosts = [" + hosts + "] }\nresource \"terraform_data\" \"dsn\" {\n  count = length(local.hosts)\n" +
			"  input = \"db://app:CANARY@${local.hosts[count.index]}\"\n  triggers_replace = local.hosts[count.index]\n}\n"
	}
	eachRefactor(t, code(`"ann", "bob"`), func(r refactor) {
		r.holds(r.edit(code(`"bob"`)).findsEitherWay(2, "index-shift terraform_data.dsn[0]")[0].Fix, `dsn["ann"]`)
		if fix := r.finds(2, "--offline --values none", "index-shift terraform_data.dsn[0]")[0].Fix; strings.Contains(fix, "ann") {
			r.t.Errorf("--values none printed a value:\n%s", fix)
		}
	})
}

func TestKeyOfAnObjectMasksAllOfIt(t *testing.T) {
	code := func(other string) string {
		return `resource "terraform_data" "a" {
  input = { Name = "a", Other = "` + other + `" }
  lifecycle { ignore_changes = [input["Name"]] }
}`
	}
	eachRefactor(t, code("old"), func(r refactor) {
		r.edit(code("new")).terraform("plan", "No changes")
		wantEqual(r.t, "drift", verdicts(live(r.t, r.bin, r.Stack, "drift").exits(0).stack()), []string{`terraform_data.a input["Other"] masked keeps`})
	})
}

func TestChildrenAreRenamedWithTheirParent(t *testing.T) {
	code := `resource "fixture_object" "old_net" {
  count = 2
  name  = "net${count.index}"
}
resource "fixture_object" "old_host" { name = "${fixture_object.old_net[1].id}-host" }
resource "terraform_data" "old_one" { input = { net = fixture_object.old_net[0].id, role = "one" } }
resource "terraform_data" "old_two" { input = { net = fixture_object.old_net[0].id, role = "two" } }
resource "terraform_data" "old_path" { triggers_replace = "${terraform_data.old_two.id}/path" }
resource "terraform_data" "old_each" {
  count = length(fixture_object.old_net)
  input = upper(fixture_object.old_net[count.index].id)
}
` + member("old_first", "fixture_object.old_net[0].id") + member("old_second", "fixture_object.old_net[1].id") + member("stays", "fixture_object.old_host.id")
	eachRefactor(t, code, func(r refactor) {
		r.edit(strings.ReplaceAll(code, "old_", "new_"))
		var blocks [2]string
		for i, flag := range []string{"--offline=true", "--offline=false"} {
			s := live(r.t, r.bin, r.Stack, "check", flag).exits(2).stack()
			wantEqual(r.t, "destroy findings", len(findingsOf(s, "destroy")), 0)
			for _, move := range s.Moves {
				blocks[i] += move.Block() + "\n"
			}
		}
		wantEqual(r.t, "offline", blocks[0], blocks[1])
		r.Write("moved.tf", blocks[1])
		r.terraform("plan", "0 to add, 0 to change, 0 to destroy")
	})
}

func TestChildOfAnotherRenamedParentIsNoRename(t *testing.T) {
	eachRefactor(t, block("p")+block("q")+member("old", "fixture_object.p.id"), func(r refactor) {
		r.edit(named("r", "p")+named("s", "q")+member("new", "fixture_object.s.id")).findsEitherWay(2,
			"rename-without-moved fixture_object.p", "rename-without-moved fixture_object.q", "destroy fixture_member.old")
	})
}

func TestChanceMatchesAreNoLostOrder(t *testing.T) {
	literal := func(zone string) string { return block("role", zone) + block("note", `description = "obj-role"`, zone) }
	tagged := block("queue", `tags = { Name = "obj-role" }`)
	const stamped = `resource "terraform_data" "created" {}
resource "terraform_data" "expiry" { input = "2030-01-02T03:04:05Z" }
`
	eachRefactor(t, literal("")+tagged+stamped+networkAndMachine, func(r refactor) {
		users := func(code int, flags ...string) (addresses []string) {
			for _, finding := range findingsOf(live(r.t, r.bin, r.Stack, "check", flags...).exits(code).stack(), "lost-destroy-order") {
				addresses = append(addresses, finding.Address)
			}
			return addresses
		}
		// An import is the one way to give terraform_data a timestamp for its id.
		r.Run("state", "rm", "terraform_data.created")
		r.Run("import", "terraform_data.created", "2030-01-02T03:04:05Z")

		r.edit(literal(`zone = "b"`) + networkAndMachine)
		wantEqual(r.t, "with the code", users(0), nil)

		r.Run("state", "mv", "fixture_object.network", "fixture_object.net")
		r.edit("")
		wantEqual(r.t, "with the base", users(2, "--offline", "--base", "HEAD"), []string{"fixture_object.machine"})
		wantEqual(r.t, "with no code", users(2, "--offline"), []string{"fixture_object.machine", "fixture_object.note"})
	})
}
