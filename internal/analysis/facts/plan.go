package facts

import (
	"cmp"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

type objectKey struct{ address, deposed string }

// FromPlan reads the fates off a normal plan. State and code may be nil.
func FromPlan(plan *tfjson.Plan, s *state.State, code *config.Tree) *Fates {
	recorded, refreshed := byKey(managed(s, Moves(s, code))), byKey(managed(planjson.PriorState(plan), nil))
	lasting := lastingModules(plan)
	f := newFates()
	planned := map[objectKey]bool{}
	for _, change := range plan.ResourceChanges {
		key := objectKey{change.Address, change.DeposedKey}
		planned[key] = true
		if change.Mode == tfjson.DataResourceMode || change.Change.Actions.Create() {
			continue
		}
		// The apply is ordered by the plan's state. But that has already
		// forgotten what an unchanged object used to depend on.
		object := refreshed[key]
		if object == nil || change.Change.Actions.NoOp() {
			object = cmp.Or(recorded[key], object, objectOf(change))
		}
		f.addChange(change, object, code, lasting)
	}
	for _, change := range plan.ResourceDrift {
		if change.Change.Actions.Delete() && !planned[objectKey{change.Address, change.DeposedKey}] {
			f.add(&f.Released, objectOf(change), report.AlreadyGone)
		}
	}
	return f
}

func byKey(objects []*state.Object) map[objectKey]*state.Object {
	index := make(map[objectKey]*state.Object, len(objects))
	for _, object := range objects {
		index[objectKey{object.Address.String(), object.Deposed}] = object
	}
	return index
}

type moduleSet map[addr.ModuleInstance]bool

// lastingModules returns the module instances that hold an object after the
// apply, however deep.
func lastingModules(plan *tfjson.Plan) moduleSet {
	lasting, seen := moduleSet{}, map[string]bool{"": true}
	for _, change := range plan.ResourceChanges {
		if actions := change.Change.Actions; seen[change.ModuleAddress] || actions.Delete() || actions.Forget() {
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

func (f *Fates) addChange(change *tfjson.ResourceChange, object *state.Object, code *config.Tree, lasting moduleSet) {
	switch actions := change.Change.Actions; {
	case actions.Delete():
		f.add(&f.Destroyed, object, reasonOf(change, object.Address, code, lasting))
	case actions.Replace():
		f.add(&f.Replaced, object, report.Replaced)
	case actions.Forget():
		f.add(&f.Released, object, report.RemovedBlock)
	default:
		f.Staying = append(f.Staying, object)
	}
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
	if change.ActionReason == "delete_because_no_move_target" {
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
	case tfjson.ActionReasonDeleteBecauseNoModule:
		return moduleReason(instance.Module, lasting)
	default:
		return report.Unstated
	}
}

// moduleReason says why a module instance went. A plan does not name the call
// that shrank, so this takes the outermost key under which nothing lasts.
func moduleReason(gone addr.ModuleInstance, lasting moduleSet) report.Reason {
	var module addr.ModuleInstance
	for _, call := range gone.Calls() {
		switch module = module.Child(call); {
		case lasting[module]:
		case call.Key.Kind() == addr.CountKey:
			return report.CountShrunk
		case call.Key.Kind() == addr.ForEachKey:
			return report.KeyGone
		}
	}
	return report.ModuleDeleted
}
