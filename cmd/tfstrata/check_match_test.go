package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/report"
)

// check runs it with just the given flags, and returns the stack.
func (r refactor) check(code int, flags string) *report.Stack {
	r.t.Helper()
	return live(r.t, r.bin, r.Stack, "check", strings.Fields(flags)...).exits(code).stack()
}

// wrap moves code into the module net.
func (r refactor) wrap(code string) refactor {
	r.Write("net/main.tf", tftest.Providers+code)
	r.edit(`module "net" { source = "./net" }`).Run("get")
	return r
}

func TestTheCodeOutweighsStateAndReality(t *testing.T) {
	code := named("this", "net", `tags = { Name = "prod" }`, "size = -1") + member("in", "fixture_object.this.id")
	eachRefactor(t, code, func(r refactor) {
		r.Edit("net", func(o map[string]any) { o["name"], o["tags"] = "net-old", map[string]string{"Name": "do not touch"} })
		renamed := strings.NewReplacer(`"this"`, `"main"`, ".this.", ".main.").Replace(code)
		r.edit(renamed)
		r.holds(r.check(2, "").Findings[0].Message, "Proof: the arguments are those in state, and the name is the same")

		r.edit(code).Run("apply", "-refresh-only", "-auto-approve")
		found := r.edit(renamed).findsEitherWay(2, "rename-without-moved fixture_object.this")
		r.holds(found[0].Message, "Proof: the block is the same at HEAD")
		destroy := findingsOf(r.check(0, ""), "destroy")[0]
		wantEqual(r.t, "a removed block is advised", strings.Contains(destroy.Fix, "removed"), false)
	})
}

func TestOneOddObjectKeepsItsNeighboursMatched(t *testing.T) {
	code := func(name string) string {
		return named("net", name) + block("host", "parent_id = fixture_object.net.id") + member("in", "fixture_object.net.id") + block("gone") +
			`resource "terraform_data" "on_gone" { input = fixture_object.gone.id }`
	}
	eachRefactor(t, code("net"), func(r refactor) {
		r.Delete("gone")
		r.wrap(code("net2"))
		for _, flags := range []string{"--base HEAD", ""} {
			s := r.check(2, flags)
			wantEqual(r.t, "blocks", len(s.Moves), 4)
			wantEqual(r.t, "still destroyed", s.WithMoves.Destroyed, []string{"module.net.fixture_member.in", "module.net.fixture_object.net"})
		}
	})
}

func TestTheBlocksAreTriedInAPlan(t *testing.T) {
	call := func(label string) string { return fmt.Sprintf("module %q { source = \"./m\" }\n", label) }
	module := tftest.Providers + `data "fixture_object" "shared" { name = "shared" }` + "\n" + block("a", "parent_id = data.fixture_object.shared.id")
	t.Parallel()
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		r := newRefactor(t, bin, block("shared")+block("first"), "m/main.tf", module)
		stays := block("shared") + named("second", "first") + movedBlock("fixture_object.first", "fixture_object.second")
		r.edit(block("shared") + block("first") + call("old") + block("b")).Apply()

		// The plan reads the data source at its new address, which must not be in the way of the block.
		r.edit(stays + call("new") + named("c", "b")).Run("get")
		before := tftest.HashTree(t, filepath.Dir(r.Dir))
		wantEqual(t, "the plan", r.check(2, "").WithMoves, &report.WithMoves{Destroyed: []string{}, Verdict: "with these 2 moved blocks: no changes"})
		wantEqual(t, "files", tftest.HashTree(t, filepath.Dir(r.Dir)), before)
		wantEqual(t, "offline", r.check(2, "--offline").WithMoves, nil)

		r.edit(stays + call("new") + named("c", "b", `zone = "x"`) + block("d"))
		const summary = "2 to add, 0 to change, 1 to destroy"
		r.Write("moved.tf", execute(t, r.Env, "", "check", r.Dir, "--binary", bin.Path, "--emit-moved").exits(2).complains(summary).stdout)
		r.terraform("plan", summary)
		r.Remove("moved.tf")

		r.edit(stays + call("new") + named("c", "b", `zone = "x"`, "lifecycle { prevent_destroy = true }"))
		s := r.check(2, "")
		wantEqual(t, "blocks", len(s.Moves), 2)
		r.holds(strings.Join(s.NotChecked, "\n"), "the plan with these 2 moved blocks", "prevent_destroy")
	})
}

func TestNoBlockThatTerraformRefuses(t *testing.T) {
	eachRefactor(t, block("a"), func(r refactor) {
		r.wrap(named("new", "a") + movedBlock("fixture_object.old", "fixture_object.new"))
		r.Write("moved.tf", movedBlock("fixture_object.a", "module.net.fixture_object.new"))
		r.terraform("plan", "Ambiguous move statements")
		r.Write("moved.tf", "")
		r.Write("moved.tf", pasteable(r.finds(2, "--offline", "rename-without-moved fixture_object.a")[0]))
		r.terraform("plan", "0 to add, 0 to change, 0 to destroy")
		r.Remove("moved.tf")

		// Only the scratch plan shows that this block closes a cycle with the one that is missing.
		s := r.edit(named("c", "a")+movedBlock("fixture_object.c[0]", "fixture_object.a[0]")).check(2, "")
		wantEqual(r.t, "blocks", s.Moves, []report.Move{})
		r.holds(s.Findings[0].Fix, "Cyclic dependency in move statements")
		r.runCommands(s.Findings[0])
		r.terraform("plan", "No changes")
	})
}

func TestAKeyThatIsSwappedDuringAWrapIsNew(t *testing.T) {
	code := func(users string) string { return block("app") + secret("token", "for_each = toset(["+users+"])") }
	eachRefactor(t, code(`"ann", "bob"`), func(r refactor) {
		r.wrap(code(`"ann", "cy"`)).findsEitherWay(2,
			"rename-without-moved fixture_object.app", `rename-without-moved terraform_data.token["ann"]`, `destroy terraform_data.token["bob"]`)
	})
}

func TestPasswordsOfAListFollowTheirUsers(t *testing.T) {
	code := func(repeat, key string) string {
		return secret("password", repeat) + "resource \"fixture_object\" \"user\" {\n  count = 2\n  name = [\"ann\", \"bob\"][count.index]\n" +
			"  description = terraform_data.password[" + key + "].id\n}\n"
	}
	eachRefactor(t, code("count = 2", "1 - count.index"), func(r refactor) {
		r.edit(code(`for_each = toset(["ann", "bob"])`, `["ann", "bob"][count.index]`))
		for _, flags := range []string{"--base HEAD", "", "--base HEAD --code-only"} {
			wantEqual(r.t, "blocks", r.check(2, flags).Moves, []report.Move{
				{From: "terraform_data.password[1]", To: `terraform_data.password["ann"]`}, {From: "terraform_data.password[0]", To: `terraform_data.password["bob"]`},
			})
		}
	})
}

func TestACountFromADataSourceIsWrappedOffline(t *testing.T) {
	code := `data "fixture_object" "size" { name = "size" }` + "\n" + "resource \"terraform_data\" \"a\" {\n  count = data.fixture_object.size.size\n  input = count.index + 1\n}\n"
	t.Parallel()
	r := newRefactor(t, tftest.Terraform(t), block("size", "size = 2"))
	r.edit(block("size", "size = 2") + code).Apply()
	commitAll(t, r.Dir, r.Env)
	r.wrap(code).Write("size.tf", block("size", "size = 2"))
	for _, flags := range []string{"--offline", "--offline --base HEAD", "--code-only --base HEAD"} {
		wantEqual(t, "blocks", r.check(2, flags).Moves, []report.Move{{From: "terraform_data.a", To: "module.net.terraform_data.a"}})
	}
}

func TestShiftFixNamesWhatTheIndexDecides(t *testing.T) {
	module := tftest.Providers + "variable \"names\" {}\nresource \"fixture_object\" \"a\" {\n  count = length(var.names)\n  name = var.names[count.index]\n  size = 10 * count.index + 10\n}\n"
	t.Parallel()
	remote := tftest.NewStack(t, tftest.Terraform(t), map[string]string{"main.tf": module})
	commitAll(t, remote.Dir, remote.Env)
	calls := func(own, downloaded string) string {
		const call = "module %q {\n  source = %q\n  names = [%s]\n}\n"
		return fmt.Sprintf(call, "own", "./m", own) + fmt.Sprintf(call, "theirs", "git::file://"+filepath.ToSlash(remote.Dir), downloaded)
	}
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		r := newRefactor(t, bin, calls(`"a", "b"`, `"x", "y", "z"`), "m/main.tf", module)
		r.holds(r.edit(calls(`"b"`, `"x", "y", "z"`)).findsEitherWay(2, "index-shift module.own.fixture_object.a[0]")[0].Fix, "The index decides size")

		found := r.edit(calls(`"a", "b"`, `"y", "z"`)).findsEitherWay(2, "index-shift module.theirs.fixture_object.a[0]")
		r.holds(found[0].Fix, "downloaded module", "changes their size")
		r.runCommands(found[0])
		r.terraform("plan", "0 to add, 2 to change, 1 to destroy")
	})
}
