package drift

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// stillDeleted reports whether an apply has dropped a deleted object from state
// and not made it again, as one with -refresh-only does.
func (o *object) stillDeleted() bool {
	return o.traceAt(nil) != nil && !o.drifted && o.actual == nil && (o.planned == nil || o.action == planjson.Create)
}

func (o *object) tracedDeletion() Change {
	change := Change{Address: o.address, Class: Deleted, Next: Creates, Remembered: true}
	if o.planned == nil {
		change.Next = UnknownOutcome
	}
	return change
}

// withTracedPaths adds a delta for each traced path at which the refresh found none.
func (o *object) withTracedPaths(deltas []value.Delta) []value.Delta {
	unchanged := maps.Clone(o.traces)
	for i := 0; i < len(deltas) && len(unchanged) > 0; i++ {
		delete(unchanged, deltas[i].Path.String())
	}
	for _, name := range slices.Sorted(maps.Keys(unchanged)) {
		if path := unchanged[name].Path; len(path) > 0 {
			actual := value.Get(o.actual, path)
			deltas = append(deltas, value.Delta{Path: path, Before: actual, After: actual, Meaning: value.Respelled})
		}
	}
	return deltas
}

// classifyTraced classifies a path whose earlier drift an apply has written into state,
// so that delta.Before is not the original value. It reports false if no trace applies.
func (o *object) classifyTraced(delta value.Delta) (changes []Change, traced bool) {
	trace := o.traceAt(delta.Path)
	if trace == nil {
		return nil, false
	}
	omitted, fresh := o.omits(delta.Path), delta.Meaning == value.Changed
	isOriginal := omitted && matchesDigest(delta.After, trace.Was)
	switch {
	case omitted && len(trace.Added) > 0:
		return o.classifyTracedElements(delta, trace)
	case isOriginal && fresh && !trace.Secret: // a secret's digest may be too short to prove it
		return []Change{o.undoChange(delta)}, true
	case isOriginal || fresh:
		return nil, false
	case matchesDigest(delta.After, trace.Seen...), omitted && trace.Was != "" && !value.IsEmpty(delta.After):
		return o.classifyTracedValue(delta), true
	default:
		return nil, false
	}
}

// classifyTracedValue classifies a value that still differs from the original. The trace
// has only a digest of that, so null stands in for it.
func (o *object) classifyTracedValue(delta value.Delta) []Change {
	fromOriginal := value.Delta{Path: delta.Path, After: delta.After}
	var changes []Change
	for _, change := range o.classifyDelta(fromOriginal, o.outcome(fromOriginal)) {
		if !o.isStillDrift(change) {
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

// classifyTracedElements classifies a list against what state would hold without the
// earlier drift: less the elements that were added, plus the removed ones that are back.
func (o *object) classifyTracedElements(delta value.Delta, trace *Trace) (changes []Change, traced bool) {
	recorded, _ := delta.Before.([]any)
	actual, _ := delta.After.([]any)
	elem := o.shape.At(delta.Path).Child("")
	foreign, _ := splitByDigest(recorded, trace.Added)
	_, restored := value.Elements(recorded, actual, elem)
	restored, _ = splitByDigest(restored, trace.Removed)
	if len(foreign)+len(restored) == 0 {
		return nil, false
	}
	if undone, _ := value.Elements(foreign, actual, elem); len(undone)+len(restored) > 0 {
		kept, _ := value.Elements(recorded, undone, elem)
		changes = append(changes, o.undoChange(value.Delta{Path: delta.Path, Before: recorded, After: append(kept, restored...)}))
	}
	own, _ := value.Elements(recorded, foreign, elem)
	own = append(own, restored...)
	if removed, added := value.Elements(own, actual, elem); len(removed)+len(added) == 0 {
		return changes, true
	}
	isForeign := map[string]bool{}
	for _, element := range foreign {
		isForeign[value.Canonical(element, elem)] = true
	}
	isFresh := func(d Detail) bool { return !isForeign[value.Canonical(d.After, elem)] }
	fromOriginal := value.Delta{Path: delta.Path, Before: own, After: delta.After}
	for _, change := range o.classifyDelta(fromOriginal, o.outcome(fromOriginal)) {
		change.Recorded, change.Remembered = delta.Before, !slices.ContainsFunc(change.Details, isFresh)
		if !change.Remembered || o.isStillDrift(change) {
			changes = append(changes, change)
		}
	}
	return changes, true
}

// isStillDrift reports whether a remembered change has not since been taken over by the
// code, a rule or a sibling. With no code it is dropped, as nothing could ever clear it.
func (o *object) isStillDrift(change Change) bool {
	return change.Class == Unmasked || change.Class == Unconfigured || change.Class == UnknownClass && o.block != nil || change.Contradicts != nil
}

// undoChange returns the change for a delta that only reverses earlier drift.
func (o *object) undoChange(delta value.Delta) Change {
	change := o.change(delta, Keeps)
	change.Class, change.Undone = Adopted, true
	return change
}
