// Package driftcode gives the drift package what it needs of the HCL.
package driftcode

import (
	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Of returns the code's blocks, with their values as the evaluator has them.
func Of(tree *config.Tree, evaluator *config.Evaluator) *drift.Code {
	code := &drift.Code{Blocks: map[addr.Resource]*drift.Block{}, DataSources: map[addr.Resource]*drift.Block{}}
	for _, call := range tree.Unloaded {
		code.Unread = append(code.Unread, call.Address)
	}
	code.Suppose = func(attributes func(addr.Instance) map[string]any) drift.Supposition {
		supposed := evaluator.Supposing(attributes)
		return drift.Supposition{Value: valuesBy(supposed), Instances: supposed.Instances}
	}
	for _, resource := range tree.Resources() {
		block := &drift.Block{Sets: resource.Sets, Value: valuesBy(evaluator)}
		block.References = func() []drift.Reference { return references(tree, resource.Address) }
		for _, ignore := range resource.Ignores {
			block.Ignores = append(block.Ignores, drift.Rule{Text: ignore.Text, Path: ignore.Path, File: ignore.Pos.File, Line: ignore.Pos.Line})
		}
		switch resource.Address.Mode {
		case addr.Managed:
			code.Blocks[resource.Address] = block
		case addr.Data:
			code.DataSources[resource.Address] = block
		default:
		}
	}
	return code
}

func valuesBy(evaluator *config.Evaluator) func(addr.Instance, addr.Path, any) drift.Value {
	return func(instance addr.Instance, path addr.Path, actual any) drift.Value {
		v := evaluator.ValueLike(instance, path, actual)
		if v.Status == config.Unknown {
			return drift.Value{Unknown: v.Why}
		}
		return drift.Value{JSON: v.JSON, Sensitive: v.Sensitive}
	}
}

// references keeps depends_on only for a data source, whose read it can put off.
func references(code *config.Tree, resource addr.Resource) []drift.Reference {
	var list []drift.Reference
	var dependencies []config.Dependency
	if resource.Mode == addr.Data {
		dependencies = code.AllDependencies(resource, config.Reference, config.DependsOnArg)
	} else {
		dependencies = code.References(resource)
	}
	for _, d := range dependencies {
		list = append(list, drift.Reference{
			Argument: d.Argument, To: d.On, Attribute: d.Attribute, Trigger: d.Via == config.ReplaceTrigger, OrderOnly: d.Via == config.DependsOnArg,
		})
	}
	return list
}
