package refactor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

var renameWithoutMoved = report.Define(report.Rule{
	ID: "rename-without-moved", Severity: report.Error,
	Summary: "An object has one address in state and another in the code.",
	Why: "Terraform knows objects by address. It destroys the old one with its data and creates an empty twin. " +
		"Where addresses are swapped or reused, it turns each object into the other.",
	Fix: "Add a moved block to the root module. `tfstrata check --emit-moved` prints them all. " +
		"Where the old or the new address stays in use, Terraform refuses a moved block: use `terraform state mv`. " +
		"Where the objects have no name, the rename is a guess: if they are unrelated, give the old one a removed block with destroy = true.",
})

func init() {
	register(70, func(c checker) {
		c.reportRenames()
		c.reportTrial()
	})
}

// reportRenames gives one finding for each moved block, and takes the widest
// block that moves just the objects that were paired.
func (c checker) reportRenames() {
	pairs, ambiguous := maps.Clone(c.Renames().Pairs), c.Renames().Ambiguous
	if len(pairs)+len(ambiguous) == 0 {
		return
	}
	for _, ch := range c.Changes().All {
		if old := pairs[ch]; old != nil && old.Action == planjson.Forget && old.Reason == report.RemovedBlock {
			c.reportForgotten(old, ch)
			delete(pairs, ch)
		}
	}
	c.reportHandovers(pairs)
	n := c.census(pairs)
	var order []report.Move
	arrivals := map[report.Move][]*facts.Change{}
	for _, ch := range c.Changes().All {
		if candidates := ambiguous[ch]; candidates != nil {
			c.reportAmbiguous(ch, candidates)
		}
		if old := pairs[ch]; old != nil {
			move := c.widestBlock(n, old, ch)
			if arrivals[move] == nil {
				order = append(order, move)
			}
			arrivals[move] = append(arrivals[move], ch)
		}
	}
	refused := c.refusedAddresses()
	for _, move := range order {
		c.reportMove(move, arrivals[move], refused)
	}
}

// widestBlock returns a block that Terraform neither refuses nor skips.
func (c checker) widestBlock(n census, old, created *facts.Change) report.Move {
	_, skipped := c.skippedMove(old)
	for _, r := range routesOf(old.Address, created.Address) {
		move := r.Move()
		// Without the code, a block that makes no instance would go unseen.
		declared := n.isLasting(move) || c.Code == nil && !keyedEnd(move.From) || c.Code != nil && c.Evaluator().StillDeclares(move.From, move.To)
		if n.takesAll(move) && !n.isSkipped(move) && !declared && (!skipped || !r.From.Module) {
			return move
		}
	}
	return report.Move{From: old.String(), To: created.String()}
}

// sourcesOf returns the addresses that some objects come from, and the sentences on
// the replacements that follow and on the proof.
func (c checker) sourcesOf(arrivals []*facts.Change) (sources []*facts.Change, further string) {
	var replaced []*facts.Change
	for _, ch := range arrivals {
		sources, replaced = append(sources, c.Renames().Pairs[ch]), append(replaced, c.Renames().Followers[ch]...)
	}
	if len(replaced) > 0 {
		further = " That in turn replaces " + report.List(report.Texts(replaced), 3) + "."
	}
	return sources, further + c.proofOf(arrivals)
}

// proofOf gives all of one object's proof, and counts the strongest part of several.
func (c checker) proofOf(arrivals []*facts.Change) string {
	counts := map[string]int{}
	for _, ch := range arrivals {
		proof := c.Renames().Proofs[ch]
		if len(arrivals) > 1 {
			proof = proof[:1]
		}
		counts[strings.Join(proof, ", and ")]++
	}
	proofs := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	if len(proofs) > 1 {
		for i, proof := range proofs {
			proofs[i] = fmt.Sprintf("for %d, %s", counts[proof], proof)
		}
	}
	return " Proof: " + strings.Join(proofs, "; ") + "."
}

func (c checker) reportMove(move report.Move, arrivals []*facts.Change, refused refusedAddresses) {
	sources, further := c.sourcesOf(arrivals)
	declared := c.Code != nil && c.Evaluator().StillDeclares(move.From, move.To)
	lost := slices.DeleteFunc(slices.Clone(sources), func(old *facts.Change) bool { return old.Reason == report.AlreadyGone })
	if len(lost) == 0 || declared && refused.has(move.From) {
		return
	}
	harm := "destroys and creates " + report.Count(len(lost), "object")
	switch {
	case arrivals[0].Imported:
		harm = "destroys the very object that it imports"
	case lost[0].Reason == report.Abandoned:
		harm = "abandons and creates " + report.Count(len(lost), "object")
	case slices.ContainsFunc(lost, standsForMany):
		harm = "destroys and creates all its objects"
	}
	finding := c.Report(renameWithoutMoved, sources[0].String(), c.position(arrivals[0], ""),
		"%s is now %s. With no moved block, the apply %s.%s", move.From, move.To, harm, further)
	finding.Related = report.Texts(sources[1:])
	if at, skipped := c.skippedMove(sources[0]); skipped {
		finding.Message = fmt.Sprintf("%s is now %s. %s The apply %s.%s", move.From, move.To, skippedWords(at), harm, further)
		finding.Fix = "Take that block out, and add this to the root module:\n" + move.Block()
		return
	}
	if declared {
		finding.Fix = "No block may lead away from what the code declares. Delete " + move.From + " from the code, and add this to the root module:\n" + move.Block()
		if config.IsDownloaded(c.position(sources[0], "").File) {
			finding.Fix = "No block may lead away from what the code declares. Run this right before the apply:\n" + c.command("state mv", sources[0].Previous.String(), move.To)
		}
		return
	}
	if config.SpellUnknownKeys(move.Block()) != move.Block() {
		finding.Fix = blocksNeedKeys
		return
	}
	if c.Code != nil {
		if from, at, taken := c.Code.MoveTo(move.To); taken {
			finding.Message = fmt.Sprintf("%s is now %s, but the moved block at %s leads there from %s. The apply %s.%s", move.From, move.To, at, from, harm, further)
			finding.Fix = "Only one block may lead to an address, so replace that one with:\n" + move.Block()
			return
		}
		if entry := c.Code.EntryTo(move.To); entry != move.To {
			finding.Message += " The module's own moved block takes it on from " + entry + "."
			move.To = entry
		}
	}
	finding.Fix, c.Out.Moves = "Add this to the root module:\n"+move.Block(), append(c.Out.Moves, move)
	// Objects of many blocks do not all look alike by chance.
	blocks := slices.CompactFunc(slices.Clone(arrivals), func(a, b *facts.Change) bool { return a.Address.Resource() == b.Address.Resource() })
	if len(blocks) < 3 && !slices.ContainsFunc(arrivals, func(ch *facts.Change) bool { return !c.Renames().Inferred[ch] }) {
		finding.Message += " The rename is inferred, as no name ties the two. " + acceptance(sources[0])
	}
}

// acceptance says how to have a destroy pass that only looks like a rename.
func acceptance(old *facts.Change) string {
	if old.Reason == report.BlockDeleted || old.Reason == report.ModuleDeleted {
		return "If they are unrelated, give the old one a removed block with destroy = true."
	}
	return "If they are unrelated, apply the deletion as a change of its own."
}

// skippedMove finds a moved block that names an object and yet leaves it where it is.
func (c checker) skippedMove(ch *facts.Change) (at config.Pos, skipped bool) {
	if c.Code != nil {
		if _, by := c.Code.Relocate(ch.Address); by != nil {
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
func (c checker) reportForgotten(old, created *facts.Change) {
	finding := c.Report(renameWithoutMoved, old.String(), c.position(created, ""),
		"A removed block lets go of it, and the apply creates its twin %s while the old object still exists.%s", created, c.proofOf([]*facts.Change{created}))
	finding.Severity = report.Warning
	finding.Fix = "If it is the same object, replace the removed block with:\n" + report.Move{From: old.String(), To: created.String()}.Block()
}

func (c checker) reportAmbiguous(created *facts.Change, candidates []*facts.Change) {
	const most = 10
	names := report.Texts(candidates[:min(len(candidates), most)])
	finding := c.Report(renameWithoutMoved, created.String(), c.position(created, ""),
		"It is created, and looks the same as what is destroyed, such as %s. Nothing says which is which. %s", report.List(names, most), acceptance(candidates[0]))
	finding.Related = names
	finding.Fix = "If it is one of them, add a moved block from that one, such as:\n" + report.Move{From: names[0], To: created.String()}.Block()
}
