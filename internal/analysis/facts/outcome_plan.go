package facts

import (
	"cmp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// plannedKey is an object as plan JSON names it.
type plannedKey struct{ address, deposed string }

func (f *Facts) outcomeOfPlan() *Outcome {
	plan, o := f.Normal.JSON, newOutcome()
	recorded, refreshed := byKey(managed(f.WholeState(), f.moves())), byKey(managed(planjson.PriorState(plan), nil))
	lasting, planned := lastingModules(plan), map[plannedKey]bool{}
	for _, change := range plan.ResourceChanges {
		key, action := plannedKey{change.Address, change.DeposedKey}, planjson.ActionOf(change.Change)
		planned[key] = true
		if change.Mode == tfjson.DataResourceMode || action == planjson.Create {
			continue
		}
		// The apply is ordered by the plan's state. But that has already
		// forgotten what an unchanged object used to depend on.
		object := refreshed[key]
		if object == nil || action == planjson.NoOp {
			object = cmp.Or(recorded[key], object, objectOf(change))
		}
		var reason report.Reason
		if action == planjson.Destroy {
			reason = reasonOf(change, object.Address, f.Code, lasting)
		} else if action == planjson.Forget && f.isAbandoned(change, cmp.Or(recorded[key], object)) {
			reason = report.Abandoned
		}
		o.add(action, object, reason)
	}
	for _, change := range plan.ResourceDrift {
		if planjson.ActionOf(change.Change) == planjson.Destroy && !planned[plannedKey{change.Address, change.DeposedKey}] {
			o.add(planjson.Forget, objectOf(change), report.AlreadyGone)
		}
	}
	return o
}

// isAbandoned tells an object that lifecycle { destroy = false } forgets from one that a removed block does.
func (f *Facts) isAbandoned(change *tfjson.ResourceChange, object *state.Object) bool {
	if resource := object.Address.Resource(); f.Code != nil && f.Code.Known(resource.Module) {
		_, hasRemoved := f.Code.Removed(resource)
		return !hasRemoved
	}
	undeclared := []tfjson.ActionReason{"", tfjson.ActionReasonDeleteBecauseNoResourceConfig, tfjson.ActionReasonDeleteBecauseNoModule, noMoveTarget}
	return object.SkipDestroy || !slices.Contains(undeclared, change.ActionReason)
}

// The reasons that terraform-json has no name for.
const (
	noMoveTarget tfjson.ActionReason = "delete_because_no_move_target"
	enabledFalse tfjson.ActionReason = "delete_because_enabled_false"
)

func byKey(objects []*state.Object) map[plannedKey]*state.Object {
	index := make(map[plannedKey]*state.Object, len(objects))
	for _, object := range objects {
		index[plannedKey{object.Address.String(), object.Deposed}] = object
	}
	return index
}

type moduleSet map[addr.ModuleInstance]bool

// lastingModules returns the module instances that hold an object after the
// apply, however deep.
func lastingModules(plan *tfjson.Plan) moduleSet {
	lasting, seen := moduleSet{}, map[string]bool{"": true}
	for _, change := range plan.ResourceChanges {
		if seen[change.ModuleAddress] || planjson.ActionOf(change.Change).Vacates() {
			continue
		}
		seen[change.ModuleAddress] = true
		var module addr.ModuleInstance
		for _, call := range objectOf(change).Address.Module.Calls() {
			module = module.Child(call)
			lasting[module] = true
		}
	}
	return lasting
}

func objectOf(change *tfjson.ResourceChange) *state.Object {
	address, _ := addr.ParseInstance(change.Address) // checked when the plan was read
	return &state.Object{Address: address, Deposed: change.DeposedKey, Provider: &state.Provider{Source: change.ProviderName}}
}

// reasonOf prefers the code's reason, as a plan gives the same one for a
// deleted block, a deleted module and a removed block.
func reasonOf(change *tfjson.ResourceChange, instance addr.Instance, code *config.Tree, lasting moduleSet) report.Reason {
	if change.DeposedKey != "" {
		return report.Deposed
	}
	if change.ActionReason == noMoveTarget {
		return report.MovedNowhere
	}
	if code != nil {
		if reason := missingFromCode(code, instance); reason != "" {
			return reason
		}
	}
	switch change.ActionReason {
	case tfjson.ActionReasonDeleteBecauseNoResourceConfig:
		return report.BlockDeleted
	case tfjson.ActionReasonDeleteBecauseCountIndex:
		return report.CountShrunk
	case tfjson.ActionReasonDeleteBecauseEachKey, tfjson.ActionReasonDeleteBecauseWrongRepetition:
		return report.KeyGone
	case enabledFalse:
		return report.Disabled
	case tfjson.ActionReasonDeleteBecauseNoModule:
		reason := moduleReason(instance.Module, lasting)
		if reason == report.ModuleDeleted && code != nil && code.Resource(instance.Resource()) != nil {
			return report.Disabled
		}
		return reason
	default:
		return report.Unstated
	}
}

// moduleReason says why a module instance went. A plan does not name the call
// that shrank, so this takes the outermost key under which nothing lasts.
func moduleReason(gone addr.ModuleInstance, lasting moduleSet) report.Reason {
	var module addr.ModuleInstance
	for _, call := range gone.Calls() {
		module = module.Child(call)
		switch {
		case lasting[module]:
		case call.Key.Kind() == addr.CountKey:
			return report.CountShrunk
		case call.Key.Kind() == addr.ForEachKey:
			return report.KeyGone
		}
	}
	return report.ModuleDeleted
}
