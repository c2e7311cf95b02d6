package config

import "github.com/tfstrata/tfstrata/state/addr"

// With [Options.StandIns], a call whose module is not at hand counts as one resource,
// of the type "module". Its address reads as that of the call, and its arguments are
// the call's. So it can be renamed, deleted and referred to like any other.
const callType = "module"

// IsCall reports whether a resource is the stand-in for a module call.
func IsCall(resource addr.Resource) bool { return resource.Type == callType }

// StandIn returns the address of the resource that would stand in for the call.
func (c *Call) StandIn() addr.Resource {
	return addr.Resource{Module: c.parent.Address, Type: callType, Name: c.block.labels[0]}
}

func (t *Tree) addStandIn(call *Call) {
	t.resources[call.StandIn()] = &Resource{
		Address: call.StandIn(), Pos: call.Pos, Repeat: call.Repeat, block: call.block,
		body: call.block.without("count", "for_each", "providers", "depends_on", "lifecycle"),
	}
}

// relocateCall moves a stand-in as an object inside its module would move.
func (t *Tree) relocateCall(instance addr.Instance, occupied map[selector]bool) (addr.Instance, *Pos) {
	inside := addr.Instance{Module: instance.Module.Child(addr.Call{Name: instance.Name, Key: instance.Key}), Type: "object", Name: "inside"}
	inside, by := t.relocate(inside, occupied)
	calls := inside.Module.Calls()
	last := calls[len(calls)-1]
	return addr.Instance{Module: addr.ModuleInstance{}.Child(calls[:len(calls)-1]...), Type: callType, Name: last.Name, Key: last.Key}, by
}
