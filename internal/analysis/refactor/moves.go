package refactor

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// reportRenames gives one finding for each moved block, and takes the widest
// block that moves just the objects that were paired.
func (c *checker) reportRenames(was map[*change]*change, doubts map[*change][]*change) {
	if len(was)+len(doubts) == 0 {
		return
	}
	knockOn := c.knockOn(was)
	maps.DeleteFunc(was, func(created, old *change) bool { return created == old })
	for _, ch := range c.changes {
		if old := was[ch]; old != nil && old.action == forget {
			c.reportForgotten(old, ch)
			delete(was, ch)
		}
	}
	c.reportHandovers(was, knockOn)
	n := c.census(was)
	var order []report.Move
	arrivals := map[report.Move][]*change{}
	for _, ch := range c.changes {
		if candidates := doubts[ch]; candidates != nil {
			c.reportDoubt(ch, candidates)
		}
		if old := was[ch]; old != nil {
			move := c.widestBlock(n, old, ch)
			if arrivals[move] == nil {
				order = append(order, move)
			}
			arrivals[move] = append(arrivals[move], ch)
		}
	}
	for _, move := range order {
		c.reportMove(move, arrivals[move], was, knockOn)
	}
}

// widestBlock returns a block that Terraform neither refuses nor skips.
func (c *checker) widestBlock(n census, old, created *change) report.Move {
	_, skipped := c.skippedMove(old)
	for _, r := range routes(old.address, created.address) {
		move := r.move()
		// Without the code, a block that makes no instance would go unseen.
		declared := n.isLasting(move) || c.Code == nil && !keyedEnd(move.From) || c.Code != nil && c.evaluator.StillDeclares(move.From, move.To)
		if n.takesAll(move) && n.occupants(move) == 0 && !declared && (!skipped || !r.from.module) {
			return move
		}
	}
	return report.Move{From: old.String(), To: created.String()}
}

// knockOn returns, for each renamed object, those that are replaced only because
// they refer to it. The rename's finding covers them.
func (c *checker) knockOn(was map[*change]*change) map[*change][]*change {
	replaced := map[*change][]*change{}
	for _, chain := range c.cascades() {
		root := chain[0].change
		for _, l := range chain[1:] {
			if was[root] != nil && was[root] != root && was[l.change] == l.change && l.action == replace {
				l.explained, replaced[root] = true, append(replaced[root], l.change)
			}
		}
	}
	return replaced
}

// departures marks the old objects of some renames as explained. It returns them,
// and words for the replacements that follow.
func departures(arrivals []*change, was map[*change]*change, knockOn map[*change][]*change) (olds []*change, further string) {
	var replaced []*change
	for _, ch := range arrivals {
		was[ch].explained, ch.renamed = true, true
		olds, replaced = append(olds, was[ch]), append(replaced, knockOn[ch]...)
	}
	if len(replaced) > 0 {
		further = " That in turn replaces " + report.List(report.Texts(replaced), 3) + "."
	}
	return olds, further
}

func (c *checker) reportMove(move report.Move, arrivals []*change, was map[*change]*change, knockOn map[*change][]*change) {
	olds, further := departures(arrivals, was, knockOn)
	declared := c.Code != nil && c.evaluator.StillDeclares(move.From, move.To)
	if declared && c.isRefused(move.From) {
		return
	}
	harm := "destroys and creates " + report.Count(len(olds), "object")
	if arrivals[0].imported {
		harm = "destroys the very object that it imports"
	}
	finding := c.report(rules.RenameWithoutMoved, olds[0], c.position(arrivals[0], ""),
		"%s is now %s. With no moved block, the apply %s.%s", move.From, move.To, harm, further)
	finding.Related = report.Texts(olds[1:])
	if at, skipped := c.skippedMove(olds[0]); skipped {
		finding.Message = fmt.Sprintf("%s is now %s. %s The apply %s.%s", move.From, move.To, skippedWords(at), harm, further)
		finding.Fix = "Take that block out, and add this to the root module:\n" + move.Block()
		return
	}
	if declared {
		finding.Fix = "No block may lead away from what the code declares. Delete " + move.From + " from the code, and add this to the root module:\n" + move.Block()
		return
	}
	if c.Code != nil {
		if from, at, taken := c.Code.MoveTo(move.To); taken {
			finding.Message = fmt.Sprintf("%s is now %s, but the moved block at %s leads there from %s. The apply %s.%s", move.From, move.To, at, from, harm, further)
			finding.Fix = "Only one block may lead to an address, so replace that one with:\n" + move.Block()
			return
		}
	}
	finding.Fix, c.Moves = "Add this to the root module:\n"+move.Block(), append(c.Moves, move)
	if !slices.ContainsFunc(arrivals, func(ch *change) bool { return !ch.inferred }) {
		finding.Message += " The rename is inferred, as no name ties the two. " + acceptance(olds[0])
	}
}

// acceptance says how to have a destroy pass that only looks like a rename.
func acceptance(old *change) string {
	if old.reason == report.BlockDeleted || old.reason == report.ModuleDeleted {
		return "If they are unrelated, give the old one a removed block with destroy = true."
	}
	return "If they are unrelated, apply the deletion as a change of its own."
}

// skippedMove finds a moved block that names an object and yet leaves it where it is.
func (c *checker) skippedMove(ch *change) (at config.Pos, skipped bool) {
	if c.Code != nil {
		if _, by := c.Code.Relocate(ch.address); by != nil {
			return *by, true
		}
	}
	return config.Pos{}, false
}

func skippedWords(at config.Pos) string {
	return fmt.Sprintf("Terraform skips the moved block at %s, as state already has something where it leads.", at)
}

// reportForgotten only warns, as nothing is destroyed and the twin may be meant
// for another account.
func (c *checker) reportForgotten(old, created *change) {
	finding := c.report(rules.RenameWithoutMoved, old, c.position(created, ""),
		"A removed block lets go of it, and the apply creates %s with the same %s while the old object still exists.",
		created, identifier(old.address.Type, old.before))
	finding.Severity = report.Warning
	finding.Fix = "If it is the same object, replace the removed block with:\n" + report.Move{From: old.String(), To: created.String()}.Block()
}

func (c *checker) reportDoubt(created *change, candidates []*change) {
	const most = 10
	if !candidates[len(candidates)-1].explained || !candidates[0].explained { // buckets are shared
		for _, old := range candidates {
			old.explained = true
		}
	}
	names := report.Texts(candidates[:min(len(candidates), most)])
	finding := c.report(rules.RenameWithoutMoved, created, c.position(created, ""),
		"It is created, and looks the same as %s being destroyed: %s. Nothing in the arguments says which is which. %s",
		report.Count(len(candidates), "object"), report.List(names, most), acceptance(candidates[0]))
	finding.Related = names
	finding.Fix = "If it is one of them, add a moved block from that one, such as:\n" + report.Move{From: names[0], To: created.String()}.Block()
}
