package drift

import (
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// class decides why a value differs, given what the next apply does to it. It also
// returns the rule behind a [Masked] change.
func (o *object) class(delta value.Delta, next Outcome) (Class, *Rule) {
	traits := o.shape.At(delta.Path).Traits()
	undone := next == Reverts || next == Overwrites
	rule := o.coveringRule(delta.Path)
	switch {
	case o.orphan:
		return Orphan, nil
	case traits.ReadOnly:
		return Computed, nil
	case rule != nil && !undone && (next != UnknownOutcome || !o.mayDotIntoMap(rule)):
		return Masked, rule
	case next == Reverts:
		return Unmasked, nil
	case o.block == nil && undone && !value.FlaggedWithin(o.planned.AfterUnknown, delta.Path):
		return Unmasked, nil
	case o.block == nil || rule != nil && !undone:
		return UnknownClass, nil
	case o.block.sets(delta.Path) || o.derivedFrom(delta.Path) != "" && next != Keeps:
		return o.configuredClass(delta, next), nil
	default:
		return o.omittedClass(delta, next), nil
	}
}

// configuredClass classifies a change to an argument that the code sets.
func (o *object) configuredClass(delta value.Delta, next Outcome) Class {
	coded := o.configured(delta.Path)
	shape := o.shape.At(delta.Path)
	switch {
	case delta.Meaning == value.Reordered: // the comparisons below disregard order
		return Unmasked
	case next == Keeps && coded.Unknown == "" && coded.JSON == nil && delta.After != nil:
		return Unconfigured // a key that is not in the code's map, and that the plan keeps
	case next == Keeps, next == Replaces && o.plansValue(delta.Path, delta.After):
		return Adopted
	case next == UnknownOutcome && coded.Unknown == "" && o.block.sets(delta.Path) &&
		value.Equal(value.Overlay(coded.JSON, delta.After, shape), delta.After, shape):
		return Adopted
	default:
		return Unmasked
	}
}

// omittedClass classifies a change to an argument that the code omits. The code then
// accepts any value if the provider may compute one, and otherwise asks for none.
func (o *object) omittedClass(delta value.Delta, next Outcome) Class {
	shape := o.shape.At(delta.Path)
	mayCompute := shape == nil || shape.Traits().Block && o.shape.LegacySDK()
	switch {
	case shape.Traits().Computed:
		return Unconfigured
	case !mayCompute && next == Keeps && value.IsEmpty(delta.After):
		return Adopted
	case next == Keeps:
		return Unconfigured
	case !mayCompute, next == Overwrites && !value.FlaggedWithin(o.planned.AfterUnknown, delta.Path):
		return Unmasked
	default:
		return UnknownClass
	}
}
