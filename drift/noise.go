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

// noiseAt returns the index of the noise at or around a path, or -1.
func (o *object) noiseAt(path addr.Path) int {
	return slices.IndexFunc(o.noise, func(d value.Delta) bool { return d.Path.Overlaps(path) })
}

// promote turns noise into a change, as the plan acts on it after all. It returns the change's index.
func (o *object) promote(noise int, class Class, next Outcome) int {
	change := o.change(o.noise[noise], next)
	change.Class, change.Respelled = class, true
	o.noise, o.changes = slices.Delete(o.noise, noise, noise+1), append(o.changes, change)
	return len(o.changes) - 1
}

// promoteUndone promotes noise that the object's own planned change undoes.
func (o *object) promoteUndone(noise int, forces bool) reason {
	next := Reverts
	if o.pendingAction() == Replace {
		next = Replaces
	}
	index := o.promote(noise, Unmasked, next)
	o.changes[index].ForcesReplacement = forces
	return o.becauseOfDrift(index)
}

// promoteKept promotes noise that stays, and that another object reads.
func (o *object) promoteKept(noise int) int {
	class, rule := o.class(o.noise[noise], Keeps)
	index := o.promote(noise, class, Keeps)
	o.changes[index].MaskedBy = rule
	return index
}
