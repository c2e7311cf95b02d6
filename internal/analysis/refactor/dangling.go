package refactor

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

var danglingReference = report.Define(report.Rule{
	ID: "dangling-reference", Severity: report.Error,
	Summary: "The code refers to a resource or module that was renamed or deleted.",
	Why:     "A moved block moves objects in state and leaves references as they are. Every plan fails.",
	Fix:     "Refer to the new name, or take the reference out.",
})

func init() { register(20, checker.danglingReferences) }

// danglingReferences looks only for what state knows. Without schemas, another
// name that is not declared may be a keyword.
func (c checker) danglingReferences() {
	if c.Planned() {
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
	for _, ch := range c.Changes().All {
		note(ch.Address)
		note(ch.Previous)
	}
	for instance := range c.StoredDataSources() {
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
					address := strings.TrimPrefix(module.Address.String()+"."+mention.Block, ".")
					c.Report(danglingReference, address, mention.Pos, "It refers to %s, which the code no longer declares. Every plan fails.", name).Path = name
				}
			}
		}
	}
}

// undeclared returns the module that lacks a resource or a call on the way to it,
// and the name that it lacks. The module is nil where nothing is known to be missing.
func (c checker) undeclared(resource addr.Resource) (*config.Module, string) {
	if c.Block(resource) != nil {
		return nil, ""
	}
	module := c.Code.Root
	for _, name := range resource.Module.Calls() {
		call := module.Calls[name]
		if call == nil {
			return module, "module." + name
		}
		module = c.Code.Module(call.Address)
		if module == nil {
			return nil, ""
		}
	}
	resource.Module = addr.Module{}
	return module, resource.String()
}
