package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
)

func removed(from string) string {
	return "removed {\n  from = " + from + "\n  lifecycle { destroy = false }\n}\n"
}

func imported(to, id string, lines ...string) string {
	return fmt.Sprintf("import {\n  to = %s\n  id = %q\n  %s\n}\n", to, id, strings.Join(lines, "\n"))
}

func TestRefusedBlocks(t *testing.T) {
	const a, b, c, d = "fixture_object.a", "fixture_object.b", "fixture_object.c", "fixture_object.d"
	const call = "module \"m\" {\n  source = \"./m\"\n  count = 0\n}\n"
	eachRefactor(t, block("a")+call, func(r refactor) {
		for blocks, want := range map[string]struct{ address, refusal string }{
			movedBlock(a, b):                    {a, "Moved object still exists"},
			movedBlock("module.m", "module.n"):  {"module.m", "Moved object still exists"},
			movedBlock(b, b):                    {b, "Redundant move statement"},
			movedBlock(b, c) + movedBlock(b, d): {b, "Ambiguous move statements"},
			movedBlock(b, d) + movedBlock(c, d): {c, "Ambiguous move statements"},
			removed(a):                          {a, "still exists"},
			removed("module.m"):                 {"module.m", "still exists"},
			imported(b, "obj-b"):                {b, "does not exist"},
		} {
			r.edit(block("a")+call+blocks).terraform("plan", want.refusal)
			r.finds(2, "--offline", "refused-block "+want.address)
		}
		r.edit(block("a") + call + movedBlock(b, c) + movedBlock(b, c) + movedBlock(c, a) + movedBlock("module.m[0]", "module.n") + movedBlock(a+"[3]", d)).findsEitherWay(0)
	}, "m/main.tf", "")
}

func TestDanglingReferences(t *testing.T) {
	uses := "output \"id\" { value = fixture_object.a.id }\nlocals { all = [module.m, data.fixture_object.a.id] }\n"
	lookup := "data \"fixture_object\" \"a\" { name = fixture_object.a.name }\n"
	eachRefactor(t, block("a")+lookup+"module \"m\" { source = \"./m\" }\n"+uses, func(r refactor) {
		renamed := named("b", "a") + strings.NewReplacer(`"a"`, `"b"`, ".a.", ".b.").Replace(lookup) +
			"module \"n\" { source = \"./m\" }\n" + movedBlock("fixture_object.a", "fixture_object.b") + movedBlock("module.m", "module.n")
		r.edit(renamed + uses).Run("get")
		r.terraform("plan", "Reference to undeclared")
		r.finds(2, "--offline", "dangling-reference local.all", "dangling-reference output.id", "dangling-reference local.all")
		r.edit(renamed + strings.NewReplacer(".a.", ".b.", "module.m", "module.n").Replace(uses)).findsEitherWay(0)
	}, "m/main.tf", tftest.Providers+block("inner"), "literal.tf.json", `{"variable": {"v": {"default": "${fixture_object.a.id}"}}}`)
}

func TestMovedBlocksThatAreSkipped(t *testing.T) {
	calls := func(names ...string) (code string) {
		for _, name := range names {
			code += fmt.Sprintf("module %q { source = \"./%[1]s\" }\n", name)
		}
		return code
	}
	eachRefactor(t, block("a")+block("b")+calls("m", "n"), func(r refactor) {
		r.edit(named("c", "b")+calls("m", "n")+movedBlock("fixture_object.a", "fixture_object.b")+movedBlock("fixture_object.b", "fixture_object.c")).
			terraform("plan", "1 to destroy")
		r.holds(r.findsEitherWay(0, "destroy fixture_object.a")[0].Message, "skips the moved block")

		merged := block("a") + block("b") + calls("n")
		r.Write("n/more.tf", block("x"))
		found := r.edit(merged+movedBlock("module.m", "module.n")).findsEitherWay(2, "rename-without-moved module.m.fixture_object.x")
		r.edit(merged+pasteable(found[0])).terraform("plan", "0 to add, 0 to change, 0 to destroy")
	}, "m/main.tf", tftest.Providers+block("x"), "n/main.tf", tftest.Providers+block("y"))
}

func TestMovedBlockFromTheWrongAddress(t *testing.T) {
	eachRefactor(t, block("a"), func(r refactor) {
		found := r.edit(named("b", "a")+movedBlock("fixture_object.typo", "fixture_object.b")).findsEitherWay(2, "rename-without-moved fixture_object.a")
		r.holds(found[0].Message, "leads there from fixture_object.typo")
		r.edit(named("b", "a")+pasteable(found[0])).terraform("plan", "0 to add, 0 to change, 0 to destroy")
	})
}

func TestModuleThatStaysIsNotMovedWhole(t *testing.T) {
	call := func(name string, count int) string {
		return fmt.Sprintf("module %q {\n  source = \"./m\"\n  count = %d\n}\n", name, count)
	}
	eachRefactor(t, call("a", 1), func(r refactor) {
		r.edit(call("a", 0) + call("b", 1)).Run("get")
		r.Write("moved.tf", pasteable(r.findsEitherWay(2, "rename-without-moved module.a[0].fixture_object.x")[0]))
		r.terraform("plan", "0 to add, 0 to change, 0 to destroy")
	}, "m/main.tf", tftest.Providers+block("x"))
}

func TestImportsAndRemovals(t *testing.T) {
	keyed := "resource \"fixture_object\" \"k\" {\n  for_each = toset([\"a\", \"b\"])\n  name = each.key\n}\n"
	eachRefactor(t, block("a")+block("b"), func(r refactor) {
		r.edit(keyed+imported("fixture_object.k[each.value]", "obj-${each.value}", `for_each = ["a"]`)).terraform("plan", "1 to import, 1 to add, 0 to change, 2 to destroy")
		found := r.findsEitherWay(2, "rename-without-moved fixture_object.a", "rename-without-moved fixture_object.b")
		r.holds(found[0].Message, "the very object that it imports")

		r.edit(block("a")+block("b")+named("c", "b")+imported("fixture_object.c", "obj-b")).findsEitherWay(0, "duplicate-object fixture_object.c")

		let := block("a") + named("c", "b") + removed("fixture_object.b")
		r.edit(let + imported("fixture_object.c", "obj-b")).findsEitherWay(0)
		r.edit(let).findsEitherWay(0, "rename-without-moved fixture_object.b")
		r.terraform("apply -auto-approve", "already exists")
	})
}

func TestMoveFromABlockThatIsSwitchedOff(t *testing.T) {
	t.Parallel()
	r := newRefactor(t, tftest.Tofu(t), block("b"))
	code := block("b", "lifecycle { enabled = false }") + named("c", "b")
	found := r.edit(code).findsEitherWay(2, "rename-without-moved fixture_object.b")
	r.holds(found[0].Fix, "Delete fixture_object.b from the code")
	wantEqual(t, "blocks", execute(t, r.Env, "", "check", r.Dir, "--binary", r.bin.Path, "--emit-moved").exits(2).stdout, "")

	r.edit(code+pasteable(found[0])).terraform("plan", "Moved object still exists")
	r.finds(2, "--offline", "refused-block fixture_object.b")
	r.finds(1, "", "refused-block fixture_object.b")

	r.edit(named("c", "b")+pasteable(found[0])).terraform("plan", "0 to add, 0 to change, 0 to destroy")
}
