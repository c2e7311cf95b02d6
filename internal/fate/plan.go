package fate

import (
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/config"
	"github.com/tfstrata/tfstrata/internal/planjson"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

type objectKey struct{ address, deposed string }

// FromPlan reads the fates off a normal plan. State and code may be nil.
func FromPlan(plan *tfjson.Plan, s *state.State, code *config.Tree) *Fates {
	objects := managed(planjson.PriorState(plan), nil)
	if len(objects) == 0 {
		objects = managed(s, code)
	}
	byKey := make(map[objectKey]*state.Object, len(objects))
	for _, object := range objects {
		byKey[objectKey{object.Address.String(), object.Deposed}] = object
	}
	f := newFates()
	planned := map[objectKey]bool{}
	for _, change := range plan.ResourceChanges {
		key := objectKey{change.Address, change.DeposedKey}
		planned[key] = true
		if change.Mode != tfjson.DataResourceMode {
			f.addChange(change, byKey[key], code)
		}
	}
	for _, change := range plan.ResourceDrift {
		if change.Change.Actions.Delete() && !planned[objectKey{change.Address, change.DeposedKey}] {
			f.add(&f.Released, objectOf(change), report.AlreadyGone)
		}
	}
	return f
}

func (f *Fates) addChange(change *tfjson.ResourceChange, object *state.Object, code *config.Tree) {
	actions := change.Change.Actions
	if actions.Create() {
		return
	}
	if object == nil {
		object = objectOf(change)
	}
	switch {
	case actions.Delete():
		f.add(&f.Destroyed, object, reasonOf(change, object.Address, code))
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
func reasonOf(change *tfjson.ResourceChange, instance addr.Instance, code *config.Tree) report.Reason {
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
		return moduleReason(instance.Module)
	default:
		return report.Unstated
	}
}

// moduleReason says why a module instance went, from its innermost key.
func moduleReason(module addr.ModuleInstance) report.Reason {
	reason := report.ModuleDeleted
	for _, call := range module.Calls() {
		switch call.Key.Kind() {
		case addr.CountKey:
			reason = report.CountShrunk
		case addr.ForEachKey:
			reason = report.KeyGone
		case addr.NoKey:
		}
	}
	return reason
}
