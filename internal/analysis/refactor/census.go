package refactor

import (
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// census counts objects, to tell how wide a move may be.
type census struct {
	// before counts the objects in state, and after those that the code wants.
	before, after map[place]int
	// read counts the data sources in state, which keep a module from moving there too.
	read map[place]int
	// moving counts those that a move would take to their right place.
	moving map[report.Move]int
}

// place is the head of some addresses. If single, it leaves out those in which a key follows.
type place struct {
	head   string
	single bool
}

func (c checker) census(pairs map[*facts.Change]*facts.Change) census {
	n := census{map[place]int{}, map[place]int{}, map[place]int{}, map[report.Move]int{}}
	for instance := range c.StoredDataSources() {
		if c.StateSource != "plan" {
			countUnder(n.read, instance)
		}
	}
	for _, ch := range c.Changes().All {
		if ch.Address.Mode != addr.Managed || ch.Deposed != "" {
			continue
		}
		if ch.Action != planjson.Create && !ch.Imported {
			countUnder(n.before, ch.Address)
		}
		if !ch.Action.Vacates() {
			countUnder(n.after, ch.Address)
		}
	}
	for created, old := range pairs {
		for _, r := range routesOf(old.Address, created.Address) {
			n.moving[r.Move()]++
		}
	}
	return n
}

func countUnder(counts map[place]int, instance addr.Instance) {
	for _, s := range splitsOf(instance) {
		counts[place{s.Head, false}]++
		if !s.beforeKey() {
			counts[place{s.Head, true}]++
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

// isSkipped reports whether Terraform would skip a moved block, as state has something where it leads.
func (n census) isSkipped(move report.Move) bool {
	_, to := ends(move)
	return n.before[to]+n.read[to] > 0
}

// isLasting reports whether the code wants an object at the place that a move leaves.
func (n census) isLasting(move report.Move) bool {
	from, _ := ends(move)
	return n.after[from] > 0
}
