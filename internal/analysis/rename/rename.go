// Package rename finds the objects that only changed their address, and that a plan
// therefore destroys, replaces or edits for nothing.
//
// It goes through the code in the order of its references, so that a child is compared
// with its parent already found. For each address it gathers candidates from state, weighs
// them by the table in evidence.go, and assigns the best. Some evidence is about other
// objects, such as who uses this one. A draft, made the same way, supplies that.
package rename

import (
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Result is what [Find] found. It is only read.
type Result struct {
	// Pairs leads from an address in the code to the one that has its object now.
	Pairs map[*facts.Change]*facts.Change
	// Proofs says, for each of those addresses in the code, what ties it to its object, the strongest first.
	Proofs map[*facts.Change][]string
	// Inferred holds those that neither a name nor an id ties to their object.
	Inferred map[*facts.Change]bool
	// Followers holds, for a paired address, the objects that are replaced only because they refer to it.
	Followers map[*facts.Change][]*facts.Change
	// Ambiguous holds some candidates of a created object that has several.
	Ambiguous map[*facts.Change][]*facts.Change
	// LookAlikes says why a created object that looks like a destroyed one is not taken for it.
	LookAlikes map[*facts.Change]string
	// Uncompared lists the created objects that may be destroyed ones renamed, as an
	// argument that would tell could not be evaluated.
	Uncompared []addr.Instance

	// Lists holds all counted lists in order, and Elements their instances.
	Lists    []List
	Elements map[List][]Element
	Shifts   []ShiftedList

	// Explained holds the objects whose destroy or replacement follows from any of these.
	Explained map[*facts.Change]bool
}

// Find needs a normal plan, or else state and code.
func Find(f *facts.Facts) *Result {
	m := &matcher{
		Facts: f, shifted: map[*facts.Change]bool{},
		Result: &Result{
			Pairs: map[*facts.Change]*facts.Change{}, Proofs: map[*facts.Change][]string{}, Inferred: map[*facts.Change]bool{},
			Followers: map[*facts.Change][]*facts.Change{}, Ambiguous: map[*facts.Change][]*facts.Change{},
			LookAlikes: map[*facts.Change]string{}, Explained: map[*facts.Change]bool{},
		},
	}
	m.indexShifts()
	if !m.collect() {
		return m.Result
	}
	around := m.sweep(nil).surroundings()
	m.admitModules(around)
	final := m.sweep(around)
	final.record()
	final.recordMisses()
	final.recordFollowers()
	return m.Result
}

// IsHandover reports whether a pair leads from or onto an address that stays in use, as
// in a swap. A plan shows that as an edit, so it takes more proof than a destroy and a create.
func IsHandover(old, created *facts.Change) bool {
	return old != created && (old.InUse() || created.InUse())
}

// Taken returns the addresses whose object has been claimed.
func Taken(pairs map[*facts.Change]*facts.Change) map[*facts.Change]bool {
	taken := make(map[*facts.Change]bool, len(pairs))
	for _, old := range pairs {
		taken[old] = true
	}
	return taken
}

func (s *sweep) record() {
	for created, c := range s.pairs {
		if !c.isSelf() {
			s.Pairs[created], s.Proofs[created], s.Inferred[created], s.Explained[c.old.Change] = c.old.Change, c.proof(), c.isInferred(), true
		}
	}
	for created, tied := range s.ties {
		for _, c := range tied {
			if c.weight >= byName && !IsHandover(c.old.Change, created) && !c.isSelf() && c.old.Action == planjson.Destroy {
				s.Ambiguous[created], s.Explained[c.old.Change] = append(s.Ambiguous[created], c.old.Change), true
			}
		}
		slices.SortFunc(s.Ambiguous[created], func(a, b *facts.Change) int { return a.Address.Compare(b.Address) })
	}
}

// recordMisses goes through the candidates whose two ends are both left over.
func (s *sweep) recordMisses() {
	slices.SortStableFunc(s.misses, func(a, b miss) int { return b.weight - a.weight })
	for _, m := range s.misses {
		if s.Explained[m.old.Change] || s.pairs[m.new.Change] != nil || s.Ambiguous[m.new.Change] != nil {
			continue
		}
		c := &candidate{sweep: s, old: m.old, new: m.new, comparison: compare(m.old, m.new), objection: m.objection}
		if s.LookAlikes[c.old.Change] == "" {
			if why := c.doubt(); why != "" {
				s.LookAlikes[c.old.Change] = fmt.Sprintf("%s looks like it, but %s.", c.new, why)
			}
		}
		if c.objection == "" && len(c.open) > 0 && len(c.differing) == 0 && !s.Planned() {
			s.Uncompared = append(s.Uncompared, c.new.Address)
		}
	}
	slices.SortFunc(s.Uncompared, addr.Instance.Compare)
	s.Uncompared = slices.Compact(s.Uncompared)
}

func (s *sweep) recordFollowers() {
	for _, chain := range s.Changes().Cascades() {
		root := chain[0].Change
		follows := map[*facts.Change]bool{root: s.Pairs[root] != nil}
		for _, l := range chain[1:] {
			keeps := s.pairs[l.Change] != nil && s.pairs[l.Change].isSelf()
			follows[l.Change] = follows[l.Cause] && (keeps || l.Action != planjson.Replace)
			if follows[l.Change] && l.Action == planjson.Replace {
				s.Explained[l.Change], s.Followers[root] = true, append(s.Followers[root], l.Change)
			}
		}
	}
}
