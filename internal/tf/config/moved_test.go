package config_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// moves declares moved blocks, each given as "from > to".
func moves(specs ...string) string {
	var code strings.Builder
	for _, spec := range specs {
		from, to, _ := strings.Cut(spec, " > ")
		fmt.Fprintf(&code, "moved {\nfrom = %s\nto = %s\n}\n", from, to)
	}
	return code.String()
}

const (
	one  = "count = 1"
	two  = "count = 2"
	keys = `for_each = toset(["a", "b"])`
)

var beforeMoves = files{
	"main.tf": objects("chain", "whole:"+two, "keyed:"+two, "counted", "uncounted:"+two, "renamed", "each", "enter", "named", "stay") +
		calls("./leaf", "call:"+keys, "inst:"+two, "single", "leave", "gains", "loses:"+two, "wrap", "picked", "beside") +
		calls("./inner", "inner:"+keys, "old", "inner_gains", "inner_keyed") + calls("./outer", "outer:"+two) +
		calls("./grow", "grow", "regrow", "both", "rekeyed") + calls("./nest", "nest", "nest_gains") + calls("./leaf", "raided") + calls("./own", "own"),
	"own/main.tf":   objects("x") + calls("../leaf", "leaf"),
	"nest/main.tf":  calls("../leaf", "leaf"),
	"leaf/main.tf":  objects("x"),
	"grow/main.tf":  objects("x"),
	"inner/main.tf": objects("before:" + two),
	"outer/main.tf": calls("../inner", "first"),
}

var afterMoves = files{
	"main.tf": objects("chain3", "whole2:"+two, "keyed:"+keys, "counted:"+two, "uncounted", "renamed2:"+one, "each:"+keys, "left", "named:"+two, "stay") +
		calls("./leaf", "call2:"+keys, "inst:"+keys, "single:"+keys, "entered", "gains:"+one, "loses", "picked:"+two, "beside:"+two) +
		calls("./inner", "inner:"+keys, "new", "inner_gains:"+one, "inner_keyed:"+keys) + calls("./outer", "outer2:"+two) +
		calls("./grow", "grow", "regrown", "both:"+one, "rekeyed:"+keys) + calls("./nest", "nest", "nest_gains:"+one) +
		calls("./leaf", "raided:"+one) + calls("./own", "own:"+one) +
		calls("./wrapper", "wrapper") +
		moves(
			"T.chain2 > T.chain3", "T.chain > T.chain2", "T.whole > T.whole2",
			`T.keyed[0] > T.keyed["a"]`, "T.renamed > T.renamed2", "T.named > T.named[1]",
			"T.enter > module.entered.T.x", "module.leave.T.x > T.left", "module.leave > module.gone",
			"module.call > module.call2", `module.inst[1] > module.inst["b"]`, `module.single > module.single["a"]`,
			"module.old > module.new", "module.outer > module.outer2", "module.regrow > module.regrown",
			"module.wrap > module.wrapper.module.leaf", "module.picked > module.picked[1]", "module.never > module.beside[1]",
			"module.raided.T.other > T.other", `module.inner_keyed > module.inner_keyed["a"]`, `module.rekeyed > module.rekeyed["a"]`,
		),
	"grow/main.tf":    objects("x:" + one),
	"inner/main.tf":   objects("after:"+two) + moves("T.before > T.after"),
	"outer/main.tf":   calls("../inner", "second") + moves("module.first > module.second"),
	"nest/main.tf":    calls("../leaf", "leaf:"+one),
	"wrapper/main.tf": calls("../leaf", "leaf"),
}

func TestRelocateAgreesWithPlan(t *testing.T) {
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stack := newStack(t, bin, beforeMoves)
		stack.Apply()
		recorded := strings.Fields(stack.Run("state", "list"))
		write(stack, afterMoves)
		want, got := map[string]string{}, map[string]string{}
		for _, c := range plan(stack) {
			if c.Change.Actions[0] != "create" {
				want[cmp.Or(c.Previous, c.Address)] = c.Address
			}
		}
		tree := loadStack(stack, bin)
		for _, address := range recorded {
			to, _ := tree.Relocate(instance(address))
			got[address] = to.String()
		}
		equal(t, "addresses", want, got)
	})
}

func TestRelocateNamesTheFirstBlock(t *testing.T) {
	tree := load(files{"main.tf": moves("t.b > t.c", "t.a > t.b", "t.x > t.y", "t.y > t.x") + objects("n:"+one)})
	_, by := tree.Relocate(instance("t.a"))
	equal(t, "chain", &config.Pos{File: "main.tf", Line: 5}, by)
	_, by = tree.Relocate(instance("terraform_data.n"))
	equal(t, "implied", nil, by)
	to, _ := tree.Relocate(instance("t.x"))
	equal(t, "cycle", "t.x", to.String())
}

func BenchmarkRelocate(b *testing.B) {
	var specs []string
	for i := range 5000 {
		specs = append(specs, fmt.Sprintf(`module.m[%d].t.n > module.m["k%d"].t.n`, i, i))
	}
	tree := load(files{"main.tf": moves(specs...) + calls("./m", "m"), "m/main.tf": moves("t.n > t.o")})
	for b.Loop() {
		for i := range 100_000 {
			module := addr.ModuleInstance{}.Child(addr.Call{Name: "m", Key: addr.IntKey(i % 5000)})
			tree.Relocate(addr.Instance{Module: module, Type: "t", Name: "n", Key: addr.IntKey(i)})
		}
	}
}

func TestRemovedAgreesWithPlan(t *testing.T) {
	removed := func(from, destroy string) string {
		return "removed {\nfrom = " + from + "\nlifecycle {\ndestroy = " + destroy + "\n}\n}\n"
	}
	tftest.Each(t, func(t *testing.T, bin tftest.Binary) {
		stack := newStack(t, bin, files{
			"main.tf":      objects("bare", "kept:"+two, "destroyed", "plain") + calls("./leaf", "gone:"+two, "mixed", "other") + calls("./own", "own"),
			"leaf/main.tf": objects("x", "y"),
			"own/main.tf":  objects("x"),
		})
		stack.Apply()
		write(stack, files{
			"main.tf": "removed {\nfrom = T.bare\n}\n" + removed("T.kept", "false") + removed("T.destroyed", "true") +
				removed("module.gone", "false") + removed("module.mixed.T.x", "true") + removed("module.mixed", "false") +
				removed("module.other", "true") + removed("module.other.T.x", "false") + calls("./own", "own"),
			"own/main.tf": removed("T.x", "false"),
		})
		changes := plan(stack)
		equal(t, "changes", 14, len(changes))
		tree := loadStack(stack, bin)
		for _, c := range changes {
			r, found := tree.Removed(resource(c.Address))
			equal(t, c.Address+" is forgotten", c.Change.Actions[0] == "forget", found && !r.Destroy)
		}
	})
}

func TestImports(t *testing.T) {
	got := load(files{
		"a.tf": "import {\nfor_each = { x = { name = \"n\" } }\nto = module.m[each.key].t.a[each.value.name]\nid = \"id-${each.key}\"\n}\n" +
			"import {\nfor_each = data.t.d.ids\nto = t.open[each.key]\nid = each.value\n}\n" +
			"import {\nto = t.late\nid = data.t.d.id\n}",
		"b.tf.json": `{"import": [{"to": "t.b[0]", "id": "x"}]}`,
	}).Evaluator(config.Inputs{}).Imports()
	equal(t, "ids", `map[module.m["x"].t.a["n"]:id-x t.b[0]:x t.late:]`, fmt.Sprint(byText(got.IDs)))
	equal(t, "unexpanded", map[string]bool{"t.open": true}, byText(got.Unexpanded))
}

func byText[K comparable, V any](m map[K]V) map[string]V {
	spelled := map[string]V{}
	for key, member := range m {
		spelled[fmt.Sprint(key)] = member
	}
	return spelled
}
