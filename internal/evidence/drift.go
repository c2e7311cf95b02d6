package evidence

import (
	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Drift classifies the drift that the evidence shows so far.
func (s *Stack) Drift() drift.Result {
	input := drift.Input{Refresh: s.Refresh, Normal: s.Normal, Unmasked: s.Unmasked, Schemas: s.Schemas, Code: s.driftCode(), Earlier: s.Earlier}
	if s.Assessment != nil && s.Assessment.RefreshOnly() {
		input.Refresh = s.Assessment
	} else if s.Assessment != nil {
		input.Normal = s.Assessment
	}
	return drift.Classify(input)
}

func (s *Stack) driftCode() *drift.Code {
	if s.Code == nil {
		return nil
	}
	code := &drift.Code{Blocks: map[addr.Resource]*drift.Block{}}
	for _, call := range s.Code.Unloaded {
		code.Unread = append(code.Unread, call.Address)
	}
	evaluator := s.Evaluator()
	evaluate := func(instance addr.Instance, path addr.Path, actual any) drift.Value {
		v := evaluator.ValueLike(instance, path, actual)
		if v.Status == config.Unknown {
			return drift.Value{Unknown: v.Why}
		}
		return drift.Value{JSON: v.JSON, Sensitive: v.Sensitive}
	}
	for _, resource := range s.Code.Resources() {
		if resource.Address.Mode != addr.Managed {
			continue
		}
		block := &drift.Block{Sets: resource.Sets, Value: evaluate}
		block.References = func() []drift.Reference { return references(s.Code, resource.Address) }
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
