package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// refactor is a stack that was applied and committed, and is now being edited.
type refactor struct {
	*tftest.Stack
	t   *testing.T
	bin tftest.Binary
}

// newRefactor applies and commits the code. Further files come as pairs of name and text.
func newRefactor(t *testing.T, bin tftest.Binary, code string, files ...string) refactor {
	all := map[string]string{"versions.tf": tftest.Providers, "main.tf": code, ".gitignore": ".terraform/\n*.tfstate*\n"}
	for pair := range slices.Chunk(files, 2) {
		all[pair[0]] = pair[1]
	}
	r := refactor{tftest.NewStack(t, bin, all), t, bin}
	r.Apply()
	commitAll(t, r.Dir, r.Env)
	return r
}

// eachRefactor runs a test on a new refactor with each binary.
func eachRefactor(t *testing.T, code string, test func(r refactor), files ...string) {
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) { test(newRefactor(t, bin, code, files...)) })
}

func (r refactor) edit(code string) refactor {
	r.Write("main.tf", code)
	return r
}

// finds runs check, and wants just the given "rule address" lines at warning or above.
func (r refactor) finds(code int, flags string, want ...string) []report.Finding {
	r.t.Helper()
	found := live(r.t, r.bin, r.Stack, "check", strings.Fields("--base HEAD "+flags)...).exits(code).stack().Findings
	var got []string
	for _, finding := range found {
		if finding.Severity.AtLeast(report.Warning) {
			got = append(got, finding.Rule+" "+finding.Address)
		}
		if finding.Line == 0 || finding.Fix == "" {
			r.t.Errorf("no position or fix: %+v", finding)
		}
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("check %s found %q, want %q\n%+v", flags, got, want, found)
	}
	return found
}

// findsEitherWay wants the same with a plan and offline.
func (r refactor) findsEitherWay(code int, want ...string) []report.Finding {
	r.t.Helper()
	r.finds(code, "--offline", want...)
	return r.finds(code, "", want...)
}

// terraform runs a command that may fail, and wants each text in its output.
func (r refactor) terraform(command string, texts ...string) {
	r.t.Helper()
	output, err := r.Try(strings.Fields(command + " -no-color")...)
	if err != nil {
		output += err.Error()
	}
	r.holds(strings.Join(strings.Fields(output), " "), texts...)
}

func (r refactor) holds(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// pasteable returns the code of a finding's fix.
func pasteable(finding report.Finding) string {
	_, code, _ := strings.Cut(finding.Fix, "\n")
	return "\n" + code + "\n"
}

// block writes a fixture_object that is named as its label, with further lines.
func block(label string, lines ...string) string { return named(label, label, lines...) }

func named(label, name string, lines ...string) string {
	return `resource "fixture_object" "` + label + "\" {\n  name = \"" + name + "\"\n  " + strings.Join(lines, "\n  ") + "\n}\n"
}

// member writes a fixture_member that only its object tells from the others.
func member(label, objectID string) string {
	return `resource "fixture_member" "` + label + "\" {\n  object_id = " + objectID + "\n  member = \"m\"\n}\n"
}

func TestProtectedDestroy(t *testing.T) {
	const guard = "lifecycle { prevent_destroy = true }"
	eachRefactor(t, block("db", guard), func(r refactor) {
		r.edit(block("db", `zone = "b"`, guard)).terraform("plan", "prevent_destroy")
		r.holds(r.finds(1, "", "protected-destroy fixture_object.db")[0].Message, "every plan fails")

		r.edit("").terraform("plan", "1 to destroy")
		found := r.findsEitherWay(2, "protected-destroy fixture_object.db")
		if gaps := live(r.t, r.bin, r.Stack, "check").exits(0).stack().NotChecked; len(gaps) != 1 || !strings.Contains(gaps[0], "--base") {
			r.t.Errorf("with no base, not_checked is %q", gaps)
		}

		fix := pasteable(found[0])
		r.edit(fix).terraform("plan", "0 to destroy")
		r.findsEitherWay(0)
	})
}

func TestGuardInAModuleThatIsNoLongerDownloaded(t *testing.T) {
	t.Parallel()
	remote := tftest.NewStack(t, tftest.Terraform(t), map[string]string{"main.tf": tftest.Providers + block("db", "lifecycle { prevent_destroy = true }")})
	commitAll(t, remote.Dir, remote.Env)
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		r := newRefactor(t, bin, `module "db" { source = "git::file://`+filepath.ToSlash(remote.Dir)+`" }`)
		r.edit("").findsEitherWay(2, "protected-destroy module.db.fixture_object.db")
		r.Remove(".terraform/modules")
		r.holds(strings.Join(live(t, bin, r.Stack, "check", "--base", "HEAD").exits(0).stack().NotChecked, "\n"), "whether module.db had prevent_destroy")
	})
}

const networkAndMachine = `resource "fixture_object" "network" { name = "network" }
resource "fixture_object" "machine" {
  name      = "machine"
  parent_id = fixture_object.network.id
}
`

// losesNetworkFirst applies while the machine cannot be deleted, and reports
// whether the network was destroyed all the same.
func (r refactor) losesNetworkFirst() bool {
	r.t.Helper()
	r.Run("plan", "-out=../plan")
	machine := filepath.Join(r.Cloud, "obj-machine.json")
	succeed(r.t, errors.Join(os.Rename(machine, machine+".aside"), os.MkdirAll(filepath.Join(machine, "in-use"), 0o700)))
	events, err := r.Try("apply", "-no-color", "../plan")
	if err == nil || strings.Contains(events, "machine: Destruction complete") {
		r.t.Fatalf("the machine was deleted:\n%s", events)
	}
	succeed(r.t, errors.Join(os.RemoveAll(machine), os.Rename(machine+".aside", machine)))
	return strings.Contains(events, "Destruction complete")
}

func TestOrderLostByStateMv(t *testing.T) {
	eachRefactor(t, networkAndMachine, func(r refactor) {
		r.edit("").findsEitherWay(0, "destroy fixture_object.machine", "destroy fixture_object.network")
		wantEqual(r.t, "the network goes before the machine", r.losesNetworkFirst(), false)
		r.Run("state", "mv", "fixture_object.network", "fixture_object.net")
		for _, flags := range [][]string{nil, {"--offline"}} {
			found := findingsOf(live(r.t, r.bin, r.Stack, "check", flags...).exits(2).stack(), "lost-destroy-order")
			if len(found) != 1 || found[0].Address != "fixture_object.machine" || !strings.Contains(found[0].Message, "parent_id holds its id") {
				r.t.Errorf("%v: got %+v", flags, found)
			}
		}
		wantEqual(r.t, "the network goes before the machine", r.losesNetworkFirst(), true)
	})
}

func TestOrderLostByMoved(t *testing.T) {
	eachRefactor(t, strings.Replace(networkAndMachine, "parent_id = fixture_object.network.id", "depends_on = [fixture_object.network]", 1), func(r refactor) {
		r.edit(movedBlock("fixture_object.network", "fixture_object.net"))
		found := r.findsEitherWay(2, "lost-destroy-order fixture_object.machine", "destroy fixture_object.machine", "destroy fixture_object.net")
		r.holds(found[0].Message, "old address fixture_object.network")
		r.holds(found[0].Fix, r.bin.Name+" destroy -target 'fixture_object.machine'")
		r.holds(r.finds(2, "--offline", "lost-destroy-order fixture_object.machine", "destroy fixture_object.machine", "destroy fixture_object.net")[2].Message,
			found[2].Message, "moved to no block")
		wantEqual(r.t, "the network goes before the machine", r.losesNetworkFirst(), true)
	})
}

func TestDestroyCycle(t *testing.T) {
	eachRefactor(t, block("a")+block("b", "parent_id = fixture_object.a.id"), func(r refactor) {
		r.edit(block("a", "parent_id = fixture_object.b.id")+block("b")).finds(0, "")
		r.finds(0, "--offline", "destroy-cycle fixture_object.a")

		r.edit(block("a", "parent_id = fixture_object.b.id", `zone = "x"`)+block("b", `zone = "x"`)).terraform("plan", "Error: Cycle")
		found := findingsOf(live(r.t, r.bin, r.Stack, "check").exits(1).stack(), "destroy-cycle")
		if len(found) != 1 || found[0].Severity != report.Error {
			r.t.Fatalf("got %+v", found)
		}
		r.holds(found[0].Message, "a depends on fixture_object.b (a reference at main.tf:3)", "b depends on fixture_object.a (recorded in state)")
	})
}

func TestMissingProviderConfig(t *testing.T) {
	eachRefactor(t, `provider "fixture" { alias = "west" }`+"\n"+block("a", "provider = fixture.west"), func(r refactor) {
		r.edit("").terraform("plan", "Provider configuration not present")
		r.finds(2, "--offline", "missing-provider-config fixture_object.a", "destroy fixture_object.a")
		found := r.finds(1, "", "missing-provider-config fixture_object.a", "destroy fixture_object.a")
		r.edit(pasteable(found[0])).finds(0, "", "destroy fixture_object.a")
	})
}

func TestRenameWithoutMoved(t *testing.T) {
	const users = `resource "fixture_object" "user" {
  count = 2
  name  = ["ann", "bob"][count.index]
}
`
	before := block("old", "size = 1") + users + block("db", "parent_id = fixture_object.old.id") + `
resource "terraform_data" "link" {
  count = 2
  input = fixture_object.user[count.index].id
}
module "a" {
  source   = "./m"
  for_each = toset(["x", "y"])
  name     = each.key
}`
	after := named("new", "old", "size = 1") + `
resource "fixture_object" "user" {
  for_each = toset(["ann", "bob"])
  name     = each.key
}
module "db" { source = "./db" }
resource "terraform_data" "tie" {
  for_each = toset(["ann", "bob"])
  input    = fixture_object.user[each.key].id
}
module "b" {
  source   = "./m"
  for_each = toset(["x", "y"])
  name     = each.key
}`
	module := tftest.Providers + "variable \"name\" {}\nresource \"fixture_object\" \"this\" { name = var.name }\nresource \"terraform_data\" \"bare\" {}\n"
	eachRefactor(t, before, func(r refactor) {
		r.Write("db/main.tf", tftest.Providers+block("db", `parent_id = "obj-old"`))
		r.edit(after).Run("init")
		r.terraform("plan", "10 to add, 0 to change, 10 to destroy")
		emit := func(flags ...string) string {
			return execute(r.t, r.Env, "", append([]string{"check", r.Dir, "--binary", r.bin.Path, "--emit-moved"}, flags...)...).exits(2).stdout
		}
		blocks := emit()
		r.holds(blocks, "from = module.a\n  to   = module.b\n", "from = fixture_object.user[1]\n  to   = fixture_object.user[\"bob\"]\n")
		if offline := emit("--offline"); offline != blocks {
			r.t.Errorf("offline:\n%s\nwith a plan:\n%s", offline, blocks)
		}
		r.Write("moved.tf", blocks)
		r.terraform("plan", "0 to add, 0 to change, 0 to destroy")
		r.findsEitherWay(0)
		r.finds(0, "--strict")
	}, "m/main.tf", module)
}

func TestAmbiguousRenameListsCandidates(t *testing.T) {
	twins := func(a, b string) string {
		return `resource "terraform_data" "` + a + `" { input = "same" }` + "\n" + `resource "terraform_data" "` + b + `" { input = "same" }`
	}
	eachRefactor(t, twins("a", "b")+"\n"+block("gone"), func(r refactor) {
		found := r.edit(twins("c", "d")+"\n"+block("other")).findsEitherWay(2,
			"rename-without-moved terraform_data.c", "rename-without-moved terraform_data.d", "destroy fixture_object.gone")
		r.holds(found[0].Message, "terraform_data.a, terraform_data.b")
		if run := execute(r.t, r.Env, "", "check", r.Dir, "--offline", "--emit-moved").complains("no block for terraform_data.c"); run.stdout != "" {
			r.t.Errorf("guessed:\n%s", run.stdout)
		}
	})
}

func TestIndexShift(t *testing.T) {
	list := func(names string) string {
		return "locals { names = [" + names + "] }\nresource \"fixture_object\" \"user\" {\n  count = length(local.names)\n  name = local.names[count.index]\n}\n"
	}
	eachRefactor(t, list(`"ann", "bob", "cy"`), func(r refactor) {
		r.edit(list(`"ann", "bob", "cy", "di"`)).findsEitherWay(0)
		r.finds(2, "--strict", "not-a-no-op fixture_object.user[3]")
		r.edit(list(`"ann", "bob"`)).findsEitherWay(0, "destroy fixture_object.user[2]")

		r.edit(list(`"bob", "cy"`)).terraform("plan", "2 to add, 0 to change, 3 to destroy")
		found := r.findsEitherWay(2, "index-shift fixture_object.user[0]")
		r.edit("resource \"fixture_object\" \"user\" {\n  for_each = toset([\"bob\", \"cy\"])\n  name = each.key\n}\n" + pasteable(found[0]))
		r.terraform("plan", "0 to add, 0 to change, 1 to destroy")
	})
}

func TestShiftOfValuesBesideOnesThatHoldTheIndex(t *testing.T) {
	list := func(ranges, label string) string {
		return "locals { ranges = [" + ranges + `] }
resource "terraform_data" "subnet" {
  count            = length(local.ranges)
  triggers_replace = local.ranges[count.index]
  input            = "` + label + `-${local.ranges[count.index]}-${count.index}"
}
`
	}
	eachRefactor(t, list(`"a", "b", "c"`, "old"), func(r refactor) {
		r.edit(list(`"a", "b"`, "new")).findsEitherWay(0, "destroy terraform_data.subnet[2]")
		r.edit(list(`"b", "c"`, "old")).terraform("plan", "2 to add, 0 to change, 3 to destroy")
		r.holds(r.findsEitherWay(2, "index-shift terraform_data.subnet[0]")[0].Message, "takes on the triggers_replace of terraform_data.subnet[1]")
	})
}

func TestShiftOfModules(t *testing.T) {
	call := func(names string) string {
		return "locals { names = [" + names + "] }\nmodule \"m\" {\n  source = \"./m\"\n  count = length(local.names)\n  name = local.names[count.index]\n}\n"
	}
	eachRefactor(t, call(`"ann", "bob"`), func(r refactor) {
		r.holds(r.edit(call(`"ann"`)).finds(0, "--offline", "destroy module.m[1].fixture_object.this")[0].Message, "count shrunk")
		found := r.edit(call(`"bob"`)).findsEitherWay(2, "index-shift module.m[0].fixture_object.this")
		wantEqual(r.t, "position", found[0].Position, report.Position{File: "main.tf", Line: 2})
	}, "m/main.tf", tftest.Providers+"variable \"name\" {}\nresource \"fixture_object\" \"this\" { name = var.name }\n")
}

func TestReplacementCascadeIsOneFinding(t *testing.T) {
	rest := block("subnet", "zone = fixture_object.network.id") +
		block("agent", "lifecycle { replace_triggered_by = [fixture_object.subnet] }") +
		block("shared") + "data \"fixture_object\" \"lookup\" {\n  name = \"shared\"\n  depends_on = [fixture_object.agent]\n}\n" +
		block("reader", "zone = data.fixture_object.lookup.id") + block("user", "parent_id = fixture_object.network.id")
	eachRefactor(t, block("network")+rest, func(r refactor) {
		r.edit(block("network", "size = 2")+rest).finds(0, "")
		r.edit(block("network", `zone = "b"`)+rest).terraform("plan", "4 to destroy")
		found := r.finds(0, "", "destroy fixture_object.network")
		r.holds(found[0].Message, "replaces 4 objects", "forced by zone", "replace_triggered_by", "read only during the apply", "Still depending on it: fixture_object.user")
		r.holds(findingsOf(&report.Stack{Findings: found}, "broad-depends-on")[0].Message, "This plan defers data.fixture_object.lookup")
	})
}

func TestCreateBeforeDestroyConflict(t *testing.T) {
	server := block("server", "parent_id = fixture_object.group.id", "lifecycle { create_before_destroy = true }")
	eachRefactor(t, block("group")+server, func(r refactor) {
		r.edit(named("group", "group2")+server).finds(0, "", "destroy fixture_object.group")
		found := r.edit(block("group", `zone = "b"`)+server).finds(0, "", "destroy fixture_object.group", "create-before-destroy-conflict fixture_object.group")
		r.holds(found[1].Message, "inherits from fixture_object.server")
		r.terraform("apply -auto-approve", "already exists")
	})
}

func TestRedundantDependsOn(t *testing.T) {
	others := block("a") + block("b") + block("c") + "locals { a = fixture_object.a.id }\n"
	user := func(dependsOn string) string {
		return others + block("user", "parent_id = local.a", "dynamic \"disk\" {\n for_each = [1]\n content { kind = fixture_object.b.id }\n }", dependsOn)
	}
	eachRefactor(t, user("depends_on = [fixture_object.a, fixture_object.b, fixture_object.c]"), func(r refactor) {
		found := r.findsEitherWay(0, "redundant-depends-on fixture_object.user", "redundant-depends-on fixture_object.user")
		recorded := func() string { return regexp.MustCompile(`"depends_on":\[.*?\]`).FindString(r.Run("show", "-json")) }
		before := recorded()
		r.edit(user(pasteable(found[0]))).findsEitherWay(0)
		if r.Apply(); recorded() != before || before == "" {
			r.t.Error("without the entries, Terraform records other dependencies")
		}
	})
}

func TestOutsideChangesUndone(t *testing.T) {
	const mask = "lifecycle { ignore_changes = [size, description] }"
	fixed := block("fixed", "size = 1")
	eachRefactor(t, block("pool", "size = 2", `description = "a"`, mask)+fixed, func(r refactor) {
		r.Edit("pool", func(o map[string]any) { o["size"] = 9 })
		r.Apply()
		r.edit(block("pool", "size = 2", `description = "b"`, "lifecycle { ignore_changes = [size] }") + fixed).findsEitherWay(0)
		r.edit(block("pool", "size = 9", `description = "a"`) + fixed).findsEitherWay(0)
		r.edit(block("pool", "size = 2", `description = "a"`)+fixed).findsEitherWay(0, "mask-removed fixture_object.pool")

		r.Edit("fixed", func(o map[string]any) { o["size"] = 5 })
		r.finds(0, "", "mask-removed fixture_object.pool", "drift-reverted fixture_object.fixed")
		r.edit(block("pool", "size = 2", `description = "a"`, mask)+block("fixed", "size = 5")).finds(0, "")

		r.edit(block("pool", "size = 2", `description = "a"`) + fixed).Apply()
		if r.Object("pool")["size"] != 2.0 || r.Object("fixed")["size"] != 1.0 {
			r.t.Error("the apply kept the outside changes")
		}
	})
}

func TestEditedDefaultWasNotMasked(t *testing.T) {
	code := func(size string, lines ...string) string {
		return `variable "size" { default = ` + size + " }\n" + block("pool", append(lines, "size = var.size")...)
	}
	eachRefactor(t, code("2", "lifecycle { ignore_changes = [size] }"), func(r refactor) {
		r.edit(code("3")).terraform("plan", "1 to change")
		r.findsEitherWay(0)
	})
}

func TestLeftovers(t *testing.T) {
	data := func(input, provisioner string) string {
		return "resource \"terraform_data\" \"a\" {\n  triggers_replace = " + input + "\n  lifecycle { create_before_destroy = true }\n  " + provisioner + "\n}\n"
	}
	eachRefactor(t, data("1", ""), func(r refactor) {
		r.edit(data("2", `provisioner "local-exec" { command = "exit 1" }`)).terraform("apply -auto-approve", "exit status 1")
		r.findsEitherWay(0, "tainted-object terraform_data.a", "deposed-object terraform_data.a")
	})
}
