package diff

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/compare"
)

// trail follows objects through the moves of one lineage, to find the whole life
// of each that was ever at an address.
type trail struct {
	address selector.Selector
	// lives holds the life of each object that has been met, by its latest place.
	lives map[place]*life
	// steps holds the life that each change belongs to, step by step.
	steps [][]*life
	// first holds the lives that began before the first snapshot, by their place in it.
	first map[place]*life
}

// place is where an object stands in a snapshot.
type place struct {
	address addr.Instance
	deposed string
}

func placeOf(object *state.Object) place { return place{object.Address, object.Deposed} }

// life is one object over time.
type life struct{ wanted bool }

func newTrail(address selector.Selector, first *state.State) *trail {
	t := &trail{address: address, lives: map[place]*life{}}
	for i := range first.Objects {
		if object := &first.Objects[i]; address.Covers(object.Address) {
			t.lives[placeOf(object)] = &life{wanted: true}
		}
	}
	t.first = maps.Clone(t.lives)
	return t
}

// record takes in the next step. All objects leave their places before any
// takes its new one, since they may swap.
func (t *trail) record(diff *compare.Diff) {
	lives := make([]*life, len(diff.Objects))
	for i, change := range diff.Objects {
		lives[i] = t.leave(change.Before)
	}
	for i, change := range diff.Objects {
		if change.After != nil {
			t.lives[placeOf(change.After)] = lives[i]
			lives[i].wanted = lives[i].wanted || t.address.Covers(change.After.Address)
		}
	}
	t.steps = append(t.steps, lives)
}

func (t *trail) leave(object *state.Object) *life {
	if object == nil {
		return &life{}
	}
	at := placeOf(object)
	l := t.lives[at]
	if l == nil { // it has not changed since the first snapshot
		l = &life{}
		t.first[at] = l
	}
	delete(t.lives, at)
	return l
}

// narrow takes all else out of the steps, and reports whether anything is left.
func (t *trail) narrow(steps []*report.Step) (found bool) {
	for i, lives := range t.steps {
		kept := []report.ObjectChange{}
		for j, l := range lives {
			if l.wanted {
				kept, found = append(kept, steps[i].Objects[j]), true
			}
		}
		steps[i].Changes = report.Changes{Objects: kept}
	}
	var present []addr.Instance
	for at, l := range t.first {
		if l.wanted {
			present = append(present, at.address)
		}
	}
	slices.SortFunc(present, addr.Instance.Compare)
	steps[0].Present = report.Texts(slices.Compact(present))
	return found || len(present) > 0
}
