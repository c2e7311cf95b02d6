package refactor

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// danglingReferences looks only for what state knows. Without schemas, another
// name that is not declared may be a keyword.
func (c *checker) danglingReferences() {
	if c.planned {
		return
	}
	gone := map[*config.Module]map[string]bool{}
	note := func(instance addr.Instance) {
		if module, name := c.undeclared(instance.Resource()); module != nil {
			if gone[module] == nil {
				gone[module] = map[string]bool{}
			}
			gone[module][name] = true
		}
	}
	for _, ch := range c.changes {
		note(ch.address)
		note(ch.previous)
	}
	for instance := range c.storedDataSources() {
		note(instance)
	}
	for _, module := range c.Code.Modules() {
		if gone[module] == nil {
			continue
		}
		mentions := module.Mentions()
		for _, name := range slices.Sorted(maps.Keys(gone[module])) {
			slices.SortFunc(mentions[name], config.Mention.Compare)
			for _, mention := range slices.Compact(mentions[name]) {
				if mention.Block != "import" { // refusedBlocks has those
					address := text(strings.TrimPrefix(module.Address.String()+"."+mention.Block, "."))
					c.report(rules.DanglingReference, address, mention.Pos, "It refers to %s, which the code no longer declares. Every plan fails.", name).Path = name
				}
			}
		}
	}
}

// undeclared returns the module that lacks a resource or a call on the way to it,
// and the name that it lacks. The module is nil where nothing is known to be missing.
func (c *checker) undeclared(resource addr.Resource) (*config.Module, string) {
	if c.block(resource) != nil {
		return nil, ""
	}
	module := c.Code.Root
	for _, name := range resource.Module.Calls() {
		call := module.Calls[name]
		if call == nil {
			return module, "module." + name
		}
		if module = c.Code.Module(call.Address); module == nil {
			return nil, ""
		}
	}
	resource.Module = addr.Module{}
	return module, resource.String()
}
