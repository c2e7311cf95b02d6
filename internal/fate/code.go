package fate

import (
	"github.com/tfstrata/tfstrata/internal/config"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// FromCode finds the objects that the code has no block for. It cannot tell
// that a count shrank or a key went, only that count or for_each came or went.
func FromCode(s *state.State, code *config.Tree) *Fates {
	f := newFates()
	for _, object := range managed(s, code) {
		reason := missingFromCode(code, object.Address)
		removed, hasRemoved := code.Removed(object.Address.Resource())
		switch {
		case reason != "" && hasRemoved && !removed.Destroy:
			f.add(&f.Released, object, report.RemovedBlock)
		case object.Deposed != "":
			f.add(&f.Destroyed, object, report.Deposed)
		case reason != "":
			f.add(&f.Destroyed, object, reason)
		default:
			f.Staying = append(f.Staying, object)
		}
	}
	return f
}

// managed returns the managed objects of a state, moved as the code says.
func managed(s *state.State, code *config.Tree) []*state.Object {
	if s == nil {
		return nil
	}
	objects := make([]*state.Object, 0, len(s.Objects))
	occupied := map[addr.Instance]bool{}
	for i := range s.Objects {
		if object := &s.Objects[i]; object.Address.Mode == addr.Managed {
			objects = append(objects, object)
			if code != nil {
				occupied[object.Address] = true
			}
		}
	}
	if code == nil {
		return objects
	}
	for i, object := range objects {
		// Terraform leaves an object where it is if another has its new address.
		if to, _ := code.Relocate(object.Address); to != object.Address && !occupied[to] {
			moved := *object
			moved.Address = to
			objects[i] = &moved
		}
	}
	return objects
}

// missingFromCode says why the code has no place for an instance, or returns "".
func missingFromCode(code *config.Tree, instance addr.Instance) report.Reason {
	resource := instance.Resource()
	if !code.Known(resource.Module) && allCallsFit(code, instance.Module) {
		return ""
	}
	block := code.Resource(resource)
	_, hasRemoved := code.Removed(resource)
	switch {
	case block == nil && hasRemoved:
		return report.RemovedBlock
	case code.Known(resource.Module) && code.Module(resource.Module) == nil:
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
