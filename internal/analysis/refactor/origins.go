package refactor

import "github.com/tfstrata/tfstrata/state/addr"

// origins leads from a module instance to the one that its objects came from.
type origins map[addr.ModuleInstance]addr.ModuleInstance

// moduleOrigins has an entry where all paired objects came from one module instance.
func moduleOrigins(was map[*change]*change) origins {
	all, mixed := origins{}, map[addr.ModuleInstance]bool{}
	for created, old := range was {
		module := created.address.Module
		if origin, seen := all[module]; seen && origin != old.address.Module {
			mixed[module] = true
		}
		all[module] = old.address.Module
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

func (o origins) former(ch *change) string { return o.formerAddress(ch.address).String() }

// modulesAround returns a module instance and those that it lies in, but not the root.
func modulesAround(module addr.ModuleInstance) (around []addr.ModuleInstance) {
	var outer addr.ModuleInstance
	for _, call := range module.Calls() {
		outer = outer.Child(call)
		around = append(around, outer)
	}
	return around
}
