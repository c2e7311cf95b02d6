package config

import "github.com/tfstrata/tfstrata/state/addr"

// Removed is a removed block.
type Removed struct {
	// Destroy is false where the objects are only forgotten.
	Destroy bool
	// Provisions is set where it has a provisioner to run before the destroy.
	Provisions bool
	Pos        Pos
}

func (t *Tree) addRemoval(m *Module, b *block) error {
	from, err := decodeEndpoint(b, "from")
	if err != nil {
		return err
	}
	removed := Removed{Destroy: !t.tofu, Provisions: destroyProvisioner(b) != nil, Pos: b.pos}
	if destroy := b.child("lifecycle").expr("destroy"); destroy != nil {
		removed.Destroy = isTrue(destroy)
	}
	t.removals[from.resource(m.Address)] = removed
	return nil
}

// Removed returns the removed block that covers a resource, by its own
// address or by that of a module around it. Where several do, one that
// forgets wins over one that destroys.
func (t *Tree) Removed(resource addr.Resource) (Removed, bool) {
	if len(t.removals) == 0 {
		return Removed{}, false
	}
	if IsCall(resource) {
		resource.Module = resource.Module.Child(resource.Name)
	}
	best, found := t.removals[resource]
	var module addr.Module
	for _, name := range resource.Module.Calls() {
		module = module.Child(name)
		if removed, ok := t.removals[addr.Resource{Module: module}]; ok && (!found || best.Destroy && !removed.Destroy) {
			best, found = removed, true
		}
	}
	return best, found
}
