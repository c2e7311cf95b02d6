package refactor

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

// split cuts an address after a module or resource, with or without its key.
type split struct {
	head, tail string
	module     bool
}

// splits returns the cuts of an address from the widest down.
func splits(instance addr.Instance) []split {
	full := instance.String()
	var cuts []split
	cut := func(withKey string, key addr.Key, module bool) {
		if key.Kind() != addr.NoKey {
			n := len(withKey) - len(key.String())
			cuts = append(cuts, split{full[:n], full[n:], module})
		}
		cuts = append(cuts, split{withKey, full[len(withKey):], module})
	}
	calls := instance.Module.Calls()
	for i, module := range modulesAround(instance.Module) {
		cut(module.String(), calls[i].Key, true)
	}
	cut(full, instance.Key, false)
	return cuts
}

// beforeKey reports whether the head stands for all instances of a block that repeats.
func (s split) beforeKey() bool { return strings.HasPrefix(s.tail, "[") }

// route is a move that would take one address to another.
type route struct{ from, to split }

func (r route) move() report.Move { return report.Move{From: r.from.head, To: r.to.head} }

// routes returns them from the widest down. A module cannot move into itself.
func routes(from, to addr.Instance) []route {
	var found []route
	for _, a := range splits(from) {
		for _, b := range splits(to) {
			if a.tail == b.tail && a.module == b.module && (!a.module || !nested(a.head, b.head)) {
				found = append(found, route{a, b})
			}
		}
	}
	return found
}

func nested(a, b string) bool {
	outer, _ := addr.ParseModuleInstance(a)
	inner, _ := addr.ParseModuleInstance(b)
	return outer.Module() != inner.Module() && (outer.Module().Contains(inner.Module()) || inner.Module().Contains(outer.Module()))
}

// census counts objects, to tell how wide a move may be.
type census struct {
	// before counts the objects in state, and after those that the code wants.
	before, after map[place]int
	// moving counts those that a move would take to their right place.
	moving map[report.Move]int
}

// place is the head of some addresses. If single, it leaves out those in which a key follows.
type place struct {
	head   string
	single bool
}

func (c *checker) census(was map[*change]*change) census {
	n := census{map[place]int{}, map[place]int{}, map[report.Move]int{}}
	for _, ch := range c.changes {
		if ch.address.Mode != addr.Managed || ch.deposed != "" {
			continue
		}
		if ch.action != create && !ch.imported {
			countUnder(n.before, ch.address)
		}
		if ch.action != destroy && ch.action != forget {
			countUnder(n.after, ch.address)
		}
	}
	for created, old := range was {
		for _, r := range routes(old.address, created.address) {
			n.moving[r.move()]++
		}
	}
	return n
}

func countUnder(counts map[place]int, instance addr.Instance) {
	for _, s := range splits(instance) {
		if counts[place{s.head, false}]++; !s.beforeKey() {
			counts[place{s.head, true}]++
		}
	}
}

func keyedEnd(address string) bool { return strings.HasSuffix(address, "]") }

// ends returns what a move names: with a key at either end, one instance of a block.
func ends(move report.Move) (from, to place) {
	single := keyedEnd(move.From) || keyedEnd(move.To)
	return place{move.From, single}, place{move.To, single}
}

// takesAll reports whether a move is right for every object that it takes.
func (n census) takesAll(move report.Move) bool {
	from, _ := ends(move)
	return n.moving[move] == n.before[from]
}

// occupants returns the number of objects that are where a move leads.
func (n census) occupants(move report.Move) int {
	_, to := ends(move)
	return n.before[to]
}

// isLasting reports whether the code wants an object at the place that a move leaves.
func (n census) isLasting(move report.Move) bool {
	from, _ := ends(move)
	return n.after[from] > 0
}
