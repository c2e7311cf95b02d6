package drift

import (
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// outcome reads off the normal plan what becomes of a changed value.
func (o *object) outcome(delta value.Delta) Outcome {
	switch {
	case o.planned == nil || o.action == planjson.Create:
		return UnknownOutcome
	case o.action == planjson.Destroy:
		return Destroys
	case o.action == planjson.Forget:
		return Forgets
	case o.action == planjson.Replace || o.action == planjson.ForgetAndCreate:
		return Replaces
	case o.restoresOrder(delta):
		return Reverts
	case o.plansValue(delta.Path, delta.After):
		return Keeps
	case o.plansValue(delta.Path, delta.Before):
		return Reverts
	default:
		return Overwrites
	}
}

// restoresOrder reports whether the normal plan undoes a reorder, which proves
// that the order counts.
func (o *object) restoresOrder(delta value.Delta) bool {
	return delta.Meaning == value.Reordered && o.planned != nil && o.planned.After != nil &&
		value.Encode(value.Get(o.planned.After, delta.Path)) == value.Encode(delta.Before)
}

// plansValue reports whether the normal plan is sure to leave the given value at a path.
func (o *object) plansValue(path addr.Path, v any) bool {
	if o.planned == nil || value.FlaggedWithin(o.planned.AfterUnknown, path) {
		return false
	}
	planned, shape := value.Get(o.planned.After, path), o.shape.At(path)
	if inMap := len(path) > 0 && path[len(path)-1].Attr == ""; inMap && (planned == nil) != (v == nil) {
		return false
	}
	return value.Equal(planned, v, shape) || o.shape.LegacySDK() && value.Equal(withoutZeros(planned), withoutZeros(v), shape)
}

// plansToKeep reports whether the normal plan is sure to leave a path as it is in reality.
func (o *object) plansToKeep(path addr.Path) bool {
	return o.plansValue(path, value.Get(o.actual, path))
}

// differsAt reports whether reality and state differ at a path in more than spelling.
func (o *object) differsAt(path addr.Path) bool {
	return !value.Equal(value.Get(o.recorded, path), value.Get(o.actual, path), o.shape.At(path))
}

// withoutZeros turns false and 0 into null, as the legacy SDK does not tell them
// apart. In a list they are real elements, and stay.
func withoutZeros(v any) any {
	return value.MapLeaves(v, func(leaf any, inList bool) any {
		if !inList && leaf != "" && value.IsZero(leaf) {
			return nil
		}
		return leaf
	})
}
