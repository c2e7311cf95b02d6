package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

func (o *object) isNoise(delta value.Delta, next Outcome) bool {
	switch delta.Meaning {
	case value.Respelled:
		return true
	case value.Reordered:
		// With no schema it is likely a set. A value of dynamic type rarely is, so there
		// only a normal plan that accepts the new order makes it noise.
		return !o.restoresOrder(delta) && (o.shape == nil || o.planned != nil)
	default:
		// The legacy SDK reads an unset flag or number back as false or 0.
		return next == Keeps && o.shape.LegacySDK() && o.coveringRule(delta.Path) == nil && delta.Before != "" && delta.After != "" &&
			value.Equal(withoutZeros(delta.Before), withoutZeros(delta.After), o.shape.At(delta.Path))
	}
}

// noise holds the differences of one object that are in spelling alone.
type noise struct {
	deltas []value.Delta
	// promoted is set for each that has become a change after all.
	promoted []bool
	byPath   value.PathIndex
}

func (n *noise) add(delta value.Delta) {
	n.byPath.Add(delta.Path, len(n.deltas))
	n.deltas, n.promoted = append(n.deltas, delta), append(n.promoted, false)
}

// noiseAt returns the index of the first noise at, in or around a path, or -1.
func (o *object) noiseAt(path addr.Path) int {
	found := slices.DeleteFunc(o.noise.byPath.Overlapping(path), func(i int) bool { return o.noise.promoted[i] })
	if len(found) == 0 {
		return -1
	}
	return slices.Min(found)
}

// promote turns noise into a change, as the plan acts on it after all. It returns the change's index.
func (o *object) promote(at int, class Class, next Outcome) int {
	change := o.change(o.noise.deltas[at], next)
	change.Class, change.Respelled = class, true
	o.noise.promoted[at], o.changes = true, append(o.changes, change)
	return len(o.changes) - 1
}

// promoteUndone promotes noise that the object's own planned change undoes.
func (o *object) promoteUndone(at int, forces bool) reason {
	next := Reverts
	if o.pendingAction() == Replace {
		next = Replaces
	}
	index := o.promote(at, Unmasked, next)
	o.changes[index].ForcesReplacement = forces
	return o.becauseOfDrift(index)
}

// promoteKept promotes noise that stays, and that another object reads.
func (o *object) promoteKept(at int) int {
	class, rule := o.class(o.noise.deltas[at], Keeps)
	index := o.promote(at, class, Keeps)
	o.changes[index].MaskedBy = rule
	return index
}
