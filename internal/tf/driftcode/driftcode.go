// Package driftcode gives the drift package what it needs of the HCL.
package driftcode

import (
	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Of returns the code's blocks, with their values as the evaluator has them.
func Of(tree *config.Tree, evaluator *config.Evaluator) *drift.Code {
	code := &drift.Code{Blocks: map[addr.Resource]*drift.Block{}}
	for _, call := range tree.Unloaded {
		code.Unread = append(code.Unread, call.Address)
	}
	evaluate := func(instance addr.Instance, path addr.Path, actual any) drift.Value {
		v := evaluator.ValueLike(instance, path, actual)
		if v.Status == config.Unknown {
			return drift.Value{Unknown: v.Why}
		}
		return drift.Value{JSON: v.JSON, Sensitive: v.Sensitive}
	}
	for _, resource := range tree.Resources() {
		if resource.Address.Mode != addr.Managed {
			continue
		}
		block := &drift.Block{Sets: resource.Sets, Value: evaluate}
		block.References = func() []drift.Reference { return references(tree, resource.Address) }
		for _, ignore := range resource.Ignores {
			block.Ignores = append(block.Ignores, drift.Rule{Text: ignore.Text, Path: ignore.Path, File: ignore.Pos.File, Line: ignore.Pos.Line})
		}
		code.Blocks[resource.Address] = block
	}
	return code
}

func references(code *config.Tree, resource addr.Resource) []drift.Reference {
	var list []drift.Reference
	for _, dependency := range code.Dependencies(resource) {
		if dependency.Via != config.DependsOnArg {
			list = append(list, drift.Reference{Argument: dependency.Argument, To: dependency.On, Attribute: dependency.Attribute})
		}
	}
	return list
}
