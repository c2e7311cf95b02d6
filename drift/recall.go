package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/value"
)

// stillDeleted reports whether an apply has dropped a deleted object from state
// and not made it again, as one with -refresh-only does.
func (o *object) stillDeleted() bool {
	return o.traceAt(nil) != nil && !o.drifted && o.actual == nil && o.planned != nil && o.planned.Actions.Create()
}

// withTraced adds a delta for each traced path at which the refresh found none.
func (o *object) withTraced(deltas []value.Delta) []value.Delta {
	for i, trace := range o.traces {
		shown := slices.ContainsFunc(deltas, func(d value.Delta) bool { return o.traceAt(d.Path) == &o.traces[i] })
		if !shown && len(trace.Path) > 0 {
			actual := value.Get(o.actual, trace.Path)
			deltas = append(deltas, value.Delta{Path: trace.Path, Before: actual, After: actual, Meaning: value.Respelled})
		}
	}
	return deltas
}

// recall judges a delta in the light of an earlier change that state has taken in.
// It reports false where there is none, and the delta speaks for itself.
func (o *object) recall(delta value.Delta, family func() *family) (changes []Change, recalled bool) {
	trace := o.traceAt(delta.Path)
	if trace == nil {
		return nil, false
	}
	leftOut := o.block != nil && !o.block.sets(delta.Path)
	recorded, _ := delta.Before.([]any)
	own := slices.DeleteFunc(slices.Clone(recorded), trace.holds)
	switch {
	case len(own) < len(recorded) && leftOut:
		return o.recallElements(delta, own, family()), true
	case delta.Meaning == value.Changed && matches(trace.Was, delta.After) && leftOut:
		return []Change{o.undoing(delta)}, true
	case delta.Meaning != value.Changed && matches(trace.Value, delta.After),
		delta.Meaning != value.Changed && len(own) < len(recorded):
		return o.recallValue(delta, family()), true
	default:
		return nil, false
	}
}

// recallValue judges a value that has stayed as an earlier run found it. What it
// was before that is not known.
func (o *object) recallValue(delta value.Delta, family *family) []Change {
	rewound := value.Delta{Path: delta.Path, After: delta.After}
	var changes []Change
	for _, change := range o.judge(rewound, o.outcome(rewound), family) {
		if !o.stands(change) {
			continue
		}
		change.Recorded, change.Actual, change.Details, change.Remembered = delta.Before, delta.After, nil, true
		if change.Next == Reverts { // to a value that state no longer records
			change.Next = Overwrites
		}
		if change.Coded != nil && !change.Sensitive {
			change.Details = o.details(value.Delta{Path: delta.Path, Before: change.Coded.JSON, After: delta.After})
		}
		changes = append(changes, change)
	}
	return changes
}

// recallElements judges a collection as if state held only its own elements, and
// not the foreign ones.
func (o *object) recallElements(delta value.Delta, own []any, family *family) []Change {
	recorded, _ := delta.Before.([]any)
	actual, _ := delta.After.([]any)
	elem := o.shape.At(delta.Path).Child("")
	foreign, _ := value.Elements(recorded, own, elem)
	var changes []Change
	if undone, _ := value.Elements(foreign, actual, elem); len(undone) > 0 {
		kept, _ := value.Elements(recorded, undone, elem)
		changes = append(changes, o.undoing(value.Delta{Path: delta.Path, Before: recorded, After: kept}))
	}
	if removed, added := value.Elements(own, actual, elem); len(removed)+len(added) == 0 {
		return changes
	}
	isFresh := func(d Detail) bool {
		return !slices.ContainsFunc(foreign, func(element any) bool { return value.Equal(element, d.After, elem) })
	}
	rewound := value.Delta{Path: delta.Path, Before: own, After: delta.After}
	for _, change := range o.judge(rewound, o.outcome(rewound), family) {
		change.Recorded, change.Remembered = delta.Before, !slices.ContainsFunc(change.Details, isFresh)
		if !change.Remembered || o.stands(change) {
			changes = append(changes, change)
		}
	}
	return changes
}

// stands reports whether a remembered change is still drift, and has not been
// taken over by the code, a rule or a sibling. Without the code nothing could
// ever show that it has.
func (o *object) stands(change Change) bool {
	return change.Class == Unmasked || change.Class == Unconfigured || change.Class == UnknownClass && o.block != nil
}

// undoing is a change that only takes an earlier one back.
func (o *object) undoing(delta value.Delta) Change {
	change := o.change(delta, Keeps)
	change.Class, change.Undone = Adopted, true
	return change
}
