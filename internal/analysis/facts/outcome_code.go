package facts

import (
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// OutcomeOfCode finds the objects that the code has no block for. It cannot tell
// that a count shrank or a key went, only that count or for_each came or went.
func (f *Facts) OutcomeOfCode() *Outcome {
	o, s, code, moves := newOutcome(), f.WholeState(), f.Code, f.moves()
	if code == nil {
		o.Staying = managed(s, nil)
		return o
	}
	renamed := map[addr.Instance]bool{}
	for from, to := range moves {
		renamed[to] = from.Type != to.Type || from.Name != to.Name
	}
	for _, object := range managed(s, moves) {
		reason := missingFromCode(code, object.Address)
		if reason == report.BlockDeleted && renamed[object.Address] {
			reason = report.MovedNowhere
		}
		removed, hasRemoved := code.Removed(object.Address.Resource())
		switch {
		case reason != "" && hasRemoved && !removed.Destroy:
			o.add(planjson.Forget, object, report.RemovedBlock)
		case (reason != "" && !hasRemoved || object.Deposed != "") && f.Abandons(object):
			o.add(planjson.Forget, object, report.Abandoned)
		case object.Deposed != "":
			o.add(planjson.Destroy, object, report.Deposed)
		case reason != "":
			o.add(planjson.Destroy, object, reason)
		default:
			o.add(planjson.NoOp, object, "")
		}
	}
	return o
}

// moves returns the new address of each object in state that the code moves. Both may be nil.
func moves(s *state.State, code *config.Tree) map[addr.Instance]addr.Instance {
	if s == nil || code == nil {
		return nil
	}
	stored := make([]addr.Instance, len(s.Objects))
	for i := range s.Objects {
		stored[i] = s.Objects[i].Address
	}
	return code.RelocateAll(stored)
}

// managed returns the managed objects of a state, at their new addresses.
func managed(s *state.State, moves map[addr.Instance]addr.Instance) []*state.Object {
	if s == nil {
		return nil
	}
	objects := make([]*state.Object, 0, len(s.Objects))
	for i := range s.Objects {
		object := &s.Objects[i]
		if to, moved := moves[object.Address]; moved {
			object = new(*object)
			object.Address = to
		}
		if object.Address.Mode == addr.Managed {
			objects = append(objects, object)
		}
	}
	return objects
}

// missingFromCode says why the code has no place for an instance, or returns "".
func missingFromCode(code *config.Tree, instance addr.Instance) report.Reason {
	resource := instance.Resource()
	if !code.Known(resource.Module) && allCallsFit(code, instance.Module) || config.IsCall(resource) && code.Module(resource.Module.Child(resource.Name)) != nil {
		return ""
	}
	block := code.Resource(resource)
	_, hasRemoved := code.Removed(resource)
	switch {
	case block == nil && hasRemoved:
		return report.RemovedBlock
	case code.Known(resource.Module) && (code.Module(resource.Module) == nil || block == nil && config.IsCall(resource)):
		return report.ModuleDeleted
	case code.Known(resource.Module) && block == nil:
		return report.BlockDeleted
	case !allCallsFit(code, instance.Module) || block.Repeat != instance.Key.Kind():
		return report.KeyGone
	default:
		return ""
	}
}

// allCallsFit reports whether each module key is of the kind that its block makes.
func allCallsFit(code *config.Tree, instance addr.ModuleInstance) bool {
	module := code.Root
	for _, step := range instance.Calls() {
		if module == nil || module.Calls[step.Name] == nil {
			break
		}
		call := module.Calls[step.Name]
		if call.Repeat != step.Key.Kind() {
			return false
		}
		module = code.Module(call.Address)
	}
	return true
}
