package main

import (
	"fmt"
	"os"
)

// shape is a kind of input on which a careless step takes quadratic time or worse.
type shape struct {
	title, command string
	small, large   int
	files          func(n int) files
	// shows is in the output at any size.
	shows string
}

const (
	checkOffline = "check --offline"
	driftOffline = "drift --offline --plan plan.json"
	fixOffline   = "fix --offline --plan plan.json"
	diffStates   = "diff terraform.tfstate later.tfstate"
)

var hardShapes = []shape{
	{"Modules chained by `depends_on`", checkOffline, 500, 2000, chainedModules, "broad-depends-on module.m1,"},
	{"`lookup(local.m, each.key)` under `ignore_changes`", driftOffline, 500, 4000, forEachKey("lookup(local.m, each.key)"), "masked"},
	{"A renamed module nested N deep, an object at each level", checkOffline, 50, 200, nestedModules, "module.old is now module.new"},
	{"One masked map of N keys", driftOffline, 4000, 8000, maskedMap, `variables["k0"]`},
	{"Objects nested N deep", diffStates, 2475, 9900, nestedValue(`{"a":`, "}"), "tree["},
	{"Objects nested N deep", driftOffline, 2475, 9900, nestedValue(`{"a":`, "}"), "tree["},
	{"Lists of objects nested N deep", diffStates, 1200, 4800, nestedValue(`[{"b":"c"},{"a":`, "}]"), "tree["},
	{"Lists nested N deep", diffStates + " --json", 2475, 9900, nestedValue("[", "]"), "two"},
	{"`element(local.l, i % length(local.l))` under `ignore_changes`", driftOffline, 1000, 4000, forEachKey("element(local.l, substr(each.key, 1, -1) % length(local.l))"), "masked"},
	{"`lookup(merge(local.m, local.m), each.key)` under `ignore_changes`", driftOffline, 1000, 4000, forEachKey("lookup(merge(local.m, local.m), each.key)"), "masked"},
	{"`contains(keys(local.m), each.key)` under `ignore_changes`", driftOffline, 1000, 4000, forEachKey(`contains(keys(local.m), each.key) ? "in" : "out"`), "masked"},
	{"`for_each = toset(distinct(local.l))`", checkOffline, 2000, 8000, forEachOf("toset(distinct(local.l))"), "no block has left the code"},
	{"`for_each = var.on ? local.m : {}`", checkOffline, 2000, 8000, forEachOf("var.on ? local.m : {}"), "no block has left the code"},
	{"A module of N blocks that `depends_on` another", checkOffline, 500, 2000, twoModules, "broad-depends-on module.b"},
	{"A module of N blocks that `depends_on` another", driftOffline, 500, 2000, twoModules, "size: 1 → 2"},
	{"One cycle through N resources", checkOffline, 1000, 4000, ring, "destroy-cycle"},
	{"A map of N keys that each of N module instances gets", checkOffline, 500, 2000, sharedMap, "no block has left the code"},
	{"An entry of `ignore_changes` for each of N keys", driftOffline, 1000, 4000, maskedKeys, `variables["k0"]`},
	{"N keys of a map that the plan reverts", driftOffline, 1000, 4000, revertedMap, `variables["k0"]`},
	{"A masked set of N elements", driftOffline, 1000, 4000, driftedSet(true), "masked"},
	{"A set that gained N elements", driftOffline, 1000, 4000, driftedSet(false), "members"},
	{"N identical objects renamed", checkOffline, 500, 2000, identicalObjects, "looks the same as what is destroyed"},
	{"N refused `moved` blocks", checkOffline, 500, 2000, refusedMoves, "which the code still declares"},
	{"N objects, each drifted on the line above a secret", fixOffline + " --adopt", 500, 2000, objectsWithSecrets(true), "would have to quote main.tf:3,"},
	{"N objects with a secret, each drifted on another line", fixOffline + " --adopt", 500, 2000, objectsWithSecrets(false), "+size = 2 name"},
	{"N keys of a map to ignore", fixOffline + " --ignore", 1000, 4000, revertedMap, `variables["k0"], variables["k1"],`},
	{"N keys of a map to adopt", fixOffline + " --adopt", 1000, 4000, revertedMap, `"k0":"w0","k1":"w1"`},
	{"N keys of a map to revert", fixOffline + " --revert", 1000, 4000, revertedMap, "-target=test_thing.r"},
	{"N objects to ignore", fixOffline + " --ignore", 500, 2000, objectsWithSecrets(false), "ignore_changes = [size]"},
	{"N objects to revert", fixOffline + " --revert", 500, 2000, objectsWithSecrets(false), "-target=test_thing.r0"},
}

// shapes prints how much longer each shape takes at its larger size.
func (b *bench) shapes() {
	fmt.Print("\nHard shapes\n\n| Shape | Command | Sizes | Smaller | Larger | Peak memory | Growth | Growth of the input |\n|---|---|---|---|---|---|---|---|\n")
	for i, s := range hardShapes {
		measure := func(n int) (c cost, size int) {
			dir, input := fmt.Sprintf("shape-%d-%d", i, n), s.files(n)
			check(os.RemoveAll(b.path(dir)))
			for name, content := range input {
				b.write(dir+"/"+name, content)
			}
			return b.compare(dir, "tfstrata "+s.command)[0], input.size()
		}
		from, smaller := measure(s.small)
		to, larger := measure(s.large)
		fmt.Printf("| %s | %s | %s, %s | %.2f s | %.2f s | %.0f MiB | %.1f× | %.1f× |\n", s.title, cell(s.command), grouped(s.small), grouped(s.large),
			from.seconds, to.seconds, to.mebibytes, to.seconds/from.seconds, float64(larger)/float64(smaller))
	}
}
