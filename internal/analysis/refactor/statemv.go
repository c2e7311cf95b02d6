package refactor

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/rename"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/addr"
)

// hop is one move of a handover. No moved block can make it: Terraform refuses
// one that leaves a declared address, and skips one that leads to an occupied one.
type hop struct {
	report.Move
	// arrivals are the addresses that get an object by it, and target is where the first is in state.
	arrivals []*facts.Change
	target   addr.Instance
}

// reportHandovers gives one finding for each chain of handovers, and takes the
// pairs that it covers out of the map.
func (c checker) reportHandovers(pairs map[*facts.Change]*facts.Change) {
	taken := rename.Taken(pairs)
	usedNames := sync.OnceValue(c.heads)
	for _, chain := range chains(c.hops(pairs, taken)) {
		var arrivals []*facts.Change
		var steps, evicted []string
		for _, h := range slices.Backward(chain) {
			arrivals, steps = append(arrivals, h.arrivals...), append(steps, h.From+" is now "+h.To)
		}
		sources, further := c.sourcesOf(arrivals)
		verb := "changes"
		for i, ch := range arrivals {
			if ch.Action.Destroys() || sources[i].Action.Destroys() {
				verb = "replaces"
			}
			if ch.InUse() && !taken[ch] {
				evicted = append(evicted, ch.String())
			}
		}
		if evicted != nil {
			further += " The code has no place left for what is now at " + report.List(evicted, 3) + "."
		}
		finding := c.Report(renameWithoutMoved, sources[0].String(), c.position(arrivals[0], ""),
			"%s. Terraform goes by address, so the apply %s objects that only changed places.%s", report.List(steps, 4), verb, further)
		finding.Related = report.Texts(sources[1:])
		finding.Fix = c.correctedBlocks(chain, pairs)
		if finding.Fix == "" {
			finding.Fix = "A moved block cannot leave or enter an address that is in use. Choose unused names, or run this right before the apply:\n" +
				strings.Join(c.stateMoves(chain, pairs, taken, usedNames()), "\n")
		}
		for _, ch := range arrivals {
			delete(pairs, ch)
		}
	}
}

// hops returns the widest moves that make the handovers.
func (c checker) hops(pairs map[*facts.Change]*facts.Change, taken map[*facts.Change]bool) (hops []*hop) {
	wanted, evicting := map[report.Move]bool{}, map[report.Move]int{}
	for created, old := range pairs {
		if rename.IsHandover(old, created) {
			for _, r := range routesOf(old.Address, created.Address) {
				// state mv takes a module's address for that of a single instance.
				wanted[r.Move()] = !r.From.Module || !r.From.beforeKey()
				if created.InUse() && !taken[created] {
					evicting[r.Move()]++
				}
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	wide := wholeMoves(c.census(pairs), wanted, evicting)
	index := map[report.Move]*hop{}
	for _, ch := range c.Changes().All {
		old := pairs[ch]
		if old == nil {
			continue
		}
		move, all := report.Move{From: old.String(), To: ch.String()}, routesOf(old.Address, ch.Address)
		if at := slices.IndexFunc(all, func(r route) bool { return wide[r.From.Head] == r.To.Head }); at >= 0 {
			move = all[at].Move()
		} else if !rename.IsHandover(old, ch) {
			continue
		}
		if index[move] == nil {
			index[move] = &hop{Move: move, target: ch.Address}
			hops = append(hops, index[move])
		}
		index[move].arrivals = append(index[move].arrivals, ch)
	}
	return hops
}

// wholeMoves maps From to To for the moves that take all that is at one place to
// another, which is left whole in turn or holds only what the move evicts.
func wholeMoves(n census, wanted map[report.Move]bool, evicting map[report.Move]int) map[string]string {
	whole, into := map[string]string{}, map[string][]string{}
	for move, possible := range wanted {
		if possible && n.takesAll(move) {
			whole[move.From], into[move.To] = move.To, append(into[move.To], move.From)
		}
	}
	var drop func(from string)
	drop = func(from string) {
		if whole[from] != "" {
			delete(whole, from)
			for _, waiting := range into[from] {
				drop(waiting)
			}
		}
	}
	for from, to := range whole {
		if move := (report.Move{From: from, To: to}); n.occupants(move) > evicting[move] && whole[to] == "" {
			drop(from)
		}
	}
	return whole
}

// chains groups the hops that wait for each other, each after the one that clears
// its way. In a ring, the first hop is left waiting for the last.
func chains(hops []*hop) (groups [][]*hop) {
	waitsFor, group := blockers(hops), map[*hop]int{}
	for _, h := range hops {
		var path []*hop
		onPath := map[*hop]bool{}
		for ; h != nil && group[h] == 0 && !onPath[h]; h = waitsFor[h] {
			path, onPath[h] = append(path, h), true
		}
		number := group[h]
		if number == 0 {
			groups, number = append(groups, nil), len(groups)+1
		}
		for _, h := range slices.Backward(path) {
			groups[number-1], group[h] = append(groups[number-1], h), number
		}
	}
	return groups
}

// blockers returns, for each hop, the one that takes away what is at its end.
func blockers(hops []*hop) map[*hop]*hop {
	leaving, waitsFor := map[string]*hop{}, map[*hop]*hop{}
	for _, h := range hops {
		leaving[h.From] = h
	}
	for _, h := range hops {
		for _, s := range splitsOf(h.target) {
			if other := leaving[s.Head]; other != nil && other != h {
				waitsFor[h] = other
			}
		}
	}
	return waitsFor
}

// correctedBlocks is the fix where moved blocks themselves put the objects in the
// wrong places, or "".
func (c checker) correctedBlocks(chain []*hop, pairs map[*facts.Change]*facts.Change) string {
	var blocks, places []string
	leaves := map[string]bool{}
	for _, h := range chain {
		leaves[h.From] = true
	}
	for _, h := range slices.Backward(chain) {
		old := pairs[h.arrivals[0]]
		if c.Code == nil || old.Previous == old.Address || h.arrivals[0].InUse() && !leaves[h.To] {
			return ""
		}
		from, at, found := c.Code.MoveTo(h.From)
		if !found {
			return ""
		}
		blocks, places = append(blocks, report.Move{From: from, To: h.To}.Block()), append(places, at.String())
	}
	return "Replace what is at " + strings.Join(places, ", ") + " with:\n" + strings.Join(blocks, "\n\n")
}

// stateMoves returns the commands that make a chain. An object that is in the way
// steps aside to an unused name, where the apply destroys it unless it moves on.
func (c checker) stateMoves(chain []*hop, pairs map[*facts.Change]*facts.Change, taken map[*facts.Change]bool, used map[string]bool) (commands []string) {
	chain = asStored(chain, pairs)
	run := func(from, to string) {
		commands = append(commands, c.command("state mv", from, to))
	}
	waitsFor, left := blockers(chain), map[*hop]string{}
	for _, h := range chain {
		if other := waitsFor[h]; other != nil && left[other] == "" {
			left[other] = spareAddress(other.From, used)
			run(other.From, left[other])
		} else if other == nil && slices.ContainsFunc(h.arrivals, func(ch *facts.Change) bool { return ch.InUse() && !taken[ch] }) {
			run(h.To, spareAddress(h.To, used))
		}
		if left[h] == "" {
			left[h] = h.From
		}
		run(left[h], h.To)
	}
	return commands
}

// asStored spells a chain in the addresses that state has before any moved block.
func asStored(chain []*hop, pairs map[*facts.Change]*facts.Change) []*hop {
	var single []*hop
	moved := false
	for _, h := range chain {
		for _, ch := range h.arrivals {
			old := pairs[ch]
			moved = moved || old.Previous != old.Address || ch.Previous != ch.Address
			single = append(single, &hop{report.Move{From: old.Previous.String(), To: ch.Previous.String()}, []*facts.Change{ch}, ch.Previous})
		}
	}
	if moved {
		return slices.Concat(chains(single)...)
	}
	return chain
}

// spareAddress returns an address beside that of a module or resource which neither
// state nor the code uses.
func spareAddress(address string, used map[string]bool) string {
	key := ""
	if module, err := addr.ParseModuleInstance(address); err == nil {
		calls := module.Calls()
		key = calls[len(calls)-1].Key.String()
	} else if instance, err := addr.ParseInstance(address); err == nil {
		key = instance.Key.String()
	}
	for n := 1; ; n++ {
		spare := strings.TrimSuffix(address, key) + "_old"
		if n > 1 {
			spare += fmt.Sprint(n)
		}
		if !used[spare] {
			return spare + key
		}
	}
}

// heads returns every module and resource that an address in the plan lies in.
func (c checker) heads() map[string]bool {
	used := map[string]bool{}
	for _, ch := range c.Changes().All {
		for _, s := range slices.Concat(splitsOf(ch.Address), splitsOf(ch.Previous)) {
			used[s.Head] = true
		}
	}
	return used
}
