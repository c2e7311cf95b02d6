package rename

import (
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/state/addr"
)

// origins leads from a module instance to the one that its objects came from.
type origins map[addr.ModuleInstance]addr.ModuleInstance

// moduleOrigins has an entry where all paired objects came from one module instance.
func moduleOrigins(pairs map[*facts.Change]*facts.Change) origins {
	all, mixed := origins{}, map[addr.ModuleInstance]bool{}
	for created, old := range pairs {
		module := created.Address.Module
		if origin, seen := all[module]; seen && origin != old.Address.Module {
			mixed[module] = true
		}
		all[module] = old.Address.Module
	}
	for module := range mixed {
		delete(all, module)
	}
	return all
}

// formerAddress returns where an instance would have been, had it moved with the
// nearest module around it that has an origin.
func (o origins) formerAddress(instance addr.Instance) addr.Instance {
	calls := instance.Module.Calls()
	for depth := len(calls); depth >= min(1, len(calls)); depth-- {
		if origin, moved := o[addr.ModuleInstance{}.Child(calls[:depth]...)]; moved {
			instance.Module = origin.Child(calls[depth:]...)
			break
		}
	}
	return instance
}

func (o origins) former(ch *facts.Change) string { return o.formerAddress(ch.Address).String() }

// ModulesAround returns a module instance and those that it lies in, but not the root.
func ModulesAround(module addr.ModuleInstance) (around []addr.ModuleInstance) {
	var outer addr.ModuleInstance
	for _, call := range module.Calls() {
		outer = outer.Child(call)
		around = append(around, outer)
	}
	return around
}
