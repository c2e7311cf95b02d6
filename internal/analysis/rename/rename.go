// Package rename finds the objects that only changed their address, and that a plan
// therefore destroys, replaces or edits for nothing.
package rename

import (
	"maps"
	"sync"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Result is what [Find] found. It is only read.
type Result struct {
	// Pairs leads from an address in the code to the one that has its object now.
	Pairs map[*facts.Change]*facts.Change
	// Inferred holds those addresses in the code that neither a name nor an id ties to their object.
	Inferred map[*facts.Change]bool
	// Followers holds, for a paired address, the objects that are replaced only because they refer to it.
	Followers map[*facts.Change][]*facts.Change
	// Ambiguous holds the candidates of a created object that has several.
	Ambiguous map[*facts.Change][]*facts.Change
	// Rejected says why a created object that looks like a destroyed one is not taken for it.
	Rejected map[*facts.Change]string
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
		Facts: f, dataSources: sync.OnceValue(f.StoredDataSources),
		shifted: map[*facts.Change]bool{}, admitted: map[*facts.Change]bool{}, handedOver: map[addr.Resource]bool{},
		Result: &Result{
			Pairs: map[*facts.Change]*facts.Change{}, Inferred: map[*facts.Change]bool{}, Followers: map[*facts.Change][]*facts.Change{},
			Ambiguous: map[*facts.Change][]*facts.Change{}, Rejected: map[*facts.Change]string{}, Explained: map[*facts.Change]bool{},
		},
	}
	m.indexShifts()
	m.match()
	m.findFollowers()
	for created, old := range m.Pairs {
		if created != old {
			m.Inferred[created], m.Explained[old] = m.isInferred(old, created), true
		}
	}
	maps.DeleteFunc(m.Pairs, func(created, old *facts.Change) bool { return created == old })
	// Many created objects share one list of candidates.
	seen := map[**facts.Change]bool{}
	for _, candidates := range m.Ambiguous {
		for i := 0; i < len(candidates) && !seen[&candidates[i]]; i++ {
			seen[&candidates[i]], m.Explained[candidates[i]] = true, true
		}
	}
	return m.Result
}

func (m *matcher) findFollowers() {
	for _, chain := range m.Changes().Cascades() {
		root := chain[0].Change
		if m.Pairs[root] == nil || m.Pairs[root] == root {
			continue
		}
		for _, l := range chain[1:] {
			if m.Pairs[l.Change] == l.Change && l.Action == planjson.Replace {
				m.Explained[l.Change], m.Followers[root] = true, append(m.Followers[root], l.Change)
			}
		}
	}
}
