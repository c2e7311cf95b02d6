package check

import (
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/rules"
	"github.com/tfstrata/tfstrata/state/addr"
)

// reportRenames gives one finding for each moved block, and takes the widest
// block that moves just the objects that were paired.
func (c *checker) reportRenames(was map[*change]*change, doubts map[*change][]*change) {
	if len(was)+len(doubts) == 0 {
		return
	}
	// inState counts the objects under each module instance and resource, and
	// moving those that a block would take to their right place.
	inState, moving := map[string]int{}, map[report.Move]int{}
	for _, ch := range c.changes {
		if ch.action != create && !ch.importing() && ch.address.Mode == addr.Managed {
			for _, split := range splits(ch.address) {
				inState[split.head]++
			}
		}
		if old := was[ch]; old != nil {
			for _, move := range movesBetween(old.address, ch.address) {
				moving[move]++
			}
		}
	}
	findings := map[report.Move]int{}
	for _, ch := range c.changes {
		if candidates := doubts[ch]; candidates != nil {
			c.reportDoubt(ch, candidates)
		}
		old := was[ch]
		if old == nil {
			continue
		}
		old.explained = true
		move := report.Move{From: old.String(), To: ch.String()}
		for _, wider := range movesBetween(old.address, ch.address) {
			if moving[wider] == inState[wider.From] && inState[wider.To] == 0 && !c.declares(wider.From) {
				move = wider
				break
			}
		}
		if at, reported := findings[move]; reported {
			c.Findings[at].Related = append(c.Findings[at].Related, old.String())
			continue
		}
		findings[move], c.Moves = len(c.Findings), append(c.Moves, move)
		harm := "destroys and creates " + report.Count(max(moving[move], 1), "object")
		if ch.importing() {
			harm = "destroys the very object that it imports"
		}
		c.report(rules.RenameWithoutMoved, old, c.position(ch, ""), "%s is now %s. With no moved block, the apply %s.", move.From, move.To, harm).
			Fix = "Add this to the root module:\n" + move.Block()
	}
}

func (c *checker) reportDoubt(created *change, candidates []*change) {
	const most = 10
	if !candidates[len(candidates)-1].explained { // buckets are shared
		for _, old := range candidates {
			old.explained = true
		}
	}
	names := report.Texts(candidates[:min(len(candidates), most)])
	finding := c.report(rules.RenameWithoutMoved, created, c.position(created, ""),
		"It is created, and looks the same as %s being destroyed: %s. Nothing in the arguments says which is which.",
		report.Count(len(candidates), "object"), report.List(names, most))
	finding.Related = names
	finding.Fix = "If it is one of them, add a moved block from that one, such as:\n" + report.Move{From: names[0], To: created.String()}.Block()
}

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
	var module addr.ModuleInstance
	for _, call := range instance.Module.Calls() {
		module = module.Child(call)
		cut(module.String(), call.Key, true)
	}
	cut(full, instance.Key, false)
	return cuts
}

// movesBetween returns the moved blocks that would take one address to another,
// from the widest down. A module cannot move into itself.
func movesBetween(from, to addr.Instance) []report.Move {
	var moves []report.Move
	for _, a := range splits(from) {
		for _, b := range splits(to) {
			if a.tail == b.tail && a.module == b.module && (!a.module || !nested(a.head, b.head)) {
				moves = append(moves, report.Move{From: a.head, To: b.head})
			}
		}
	}
	return moves
}

func nested(a, b string) bool {
	outer, _ := addr.ParseModuleInstance(a)
	inner, _ := addr.ParseModuleInstance(b)
	return outer.Module() != inner.Module() && (outer.Module().Contains(inner.Module()) || inner.Module().Contains(outer.Module()))
}

// declares reports whether the code may still have the block that an address
// without a final key names. Terraform refuses to move such a block whole.
func (c *checker) declares(address string) bool {
	switch module, err := addr.ParseModuleInstance(address); {
	case address[len(address)-1] == ']':
		return false
	case c.Code == nil:
		return true
	case err == nil:
		return c.Code.Module(module.Module()) != nil && c.Code.Module(module.Module()).Call.Repeat == addr.NoKey
	default:
		resource, _ := addr.ParseResource(address)
		return c.block(resource) != nil
	}
}
