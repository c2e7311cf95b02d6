package remedy

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// planned is what a plan does to one object.
type planned struct {
	action planjson.Action
	// after has [config.UnknownText] for what is known only after the apply.
	after any
	// deltas are the values that an update or a replacement changes.
	deltas []value.Delta
	paths  *value.PathIndex // of the deltas
	shape  *value.Shape
}

// plannedChanges holds the objects that a plan does something to.
type plannedChanges map[addr.Instance]planned

func (w *work) changesIn(plan *drift.Plan) plannedChanges {
	changes := plannedChanges{}
	for _, resource := range plan.JSON.ResourceChanges {
		address, err := addr.ParseInstance(resource.Address)
		if action := planjson.ActionOf(resource.Change); err == nil && address.Mode == addr.Managed && resource.DeposedKey == "" && action != planjson.NoOp {
			changes[address] = plannedOf(resource.Change, action, w.objects[address].shape)
		}
	}
	return changes
}

func plannedOf(change *tfjson.Change, action planjson.Action, shape *value.Shape) planned {
	after := value.Edit(change.After)
	value.Leaves(change.AfterUnknown, func(path addr.Path, isUnknown any) {
		if isUnknown == true {
			after.Set(path, config.UnknownText)
		}
	})
	p := planned{action: action, after: after.Value, shape: shape}
	if change.Before == nil || change.After == nil {
		return p
	}
	// Null for empty is no change. Another layout of a JSON document is one, as the provider plans it.
	p.deltas = slices.DeleteFunc(value.Differ{}.Diff(nil, change.Before, p.after, shape), func(d value.Delta) bool {
		_, isDocument := value.Document(d.Before)
		return d.Meaning == value.Respelled && !isDocument
	})
	p.paths = value.IndexPaths(p.deltas, func(d value.Delta) addr.Path { return d.Path })
	return p
}

// touches reports whether the plan changes any of some paths.
func (p planned) touches(paths ...addr.Path) bool {
	return slices.ContainsFunc(paths, func(path addr.Path) bool { return len(p.paths.Overlapping(path)) > 0 })
}

// isOpen reports whether any of the value at a path is known only after the apply.
func (p planned) isOpen(path addr.Path) (open bool) {
	for i := range path {
		open = open || value.Get(p.after, path[:i+1]) == config.UnknownText
	}
	value.Leaves(value.Get(p.after, path), func(_ addr.Path, leaf any) { open = open || leaf == config.UnknownText })
	return open
}

// isFollowing reports whether a delta only follows from the others, as a revision or an id does.
func (p planned) isFollowing(d value.Delta) bool {
	traits := p.shape.At(d.Path).Traits()
	return traits.ReadOnly || d.After == config.UnknownText && (traits.Computed || p.shape == nil)
}

func (p planned) replaces() bool {
	return p.action == planjson.Replace || p.action == planjson.ForgetAndCreate
}

// pathsOf returns the path of a change with its twins.
func pathsOf(change *drift.Change) []addr.Path {
	return append([]addr.Path{change.Path}, change.Twins...)
}
