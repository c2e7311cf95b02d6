package check

import "github.com/tfstrata/tfstrata/state/addr"

// importedResources matters only to predictions: a plan shows an import as such.
func (c *checker) importedResources() map[addr.Resource]bool {
	imported := map[addr.Resource]bool{}
	if !c.planned {
		for _, block := range c.Code.Imports() {
			imported[block.To] = true
		}
	}
	return imported
}

// importedObjects finds what the plan imports by type and id. Terraform does not
// notice if it also destroys that very object under its old address.
func (c *checker) importedObjects() map[[2]string]*change {
	imported := map[[2]string]*change{}
	for _, ch := range c.changes {
		if id, _ := ch.before["id"].(string); id != "" && ch.importing() {
			imported[[2]string{ch.address.Type, id}] = ch
		}
	}
	return imported
}

// moduleOrigins returns the module instance that each one's paired objects came
// from, where they all came from one.
func moduleOrigins(was map[*change]*change) map[addr.ModuleInstance]addr.ModuleInstance {
	origins, mixed := map[addr.ModuleInstance]addr.ModuleInstance{}, map[addr.ModuleInstance]bool{}
	for created, old := range was {
		module := created.address.Module
		if origin, seen := origins[module]; seen && origin != old.address.Module {
			mixed[module] = true
		}
		origins[module] = old.address.Module
	}
	for module := range mixed {
		delete(origins, module)
	}
	return origins
}
