package redact

import (
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// LearnPlan learns the secrets in every part of a plan.
func (r *Redactor) LearnPlan(plan *tfjson.Plan) {
	for resource := range planjson.Prior(plan) {
		shape := r.schemas.shapeOf(resource.ProviderName, modeOf(resource.Mode), resource.Type)
		learner{r, resource.Address}.from(resource.AttributeValues, planjson.Marks(resource), shape)
	}
	for _, changes := range [][]*tfjson.ResourceChange{plan.ResourceDrift, plan.ResourceChanges} {
		for _, change := range changes {
			learner{r, change.Address}.change(change.Change, r.schemas.shapeOf(change.ProviderName, modeOf(change.Mode), change.Type))
		}
	}
	for _, change := range plan.OutputChanges {
		learner{r, ""}.change(change, nil)
	}
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		for name, output := range plan.PriorState.Values.Outputs {
			if output != nil {
				r.learnValue(name, output.Value, output.Sensitive)
			}
		}
	}
	var root tfjson.ConfigModule
	if plan.Config != nil && plan.Config.RootModule != nil {
		root = *plan.Config.RootModule
	}
	for name, variable := range plan.Variables {
		if declared := root.Variables[name]; variable != nil {
			r.learnValue(name, variable.Value, declared != nil && declared.Sensitive)
		}
	}
	r.learnModule(&root)
}

// change applies the marks of either side to both.
func (l learner) change(change *tfjson.Change, shape *value.Shape) {
	if change == nil {
		return
	}
	for _, side := range []any{change.Before, change.After} {
		l.from(side, change.BeforeSensitive, shape)
		if value.FlaggedWithin(change.AfterSensitive, nil) {
			l.byMarks("", side, change.AfterSensitive, nil)
		}
	}
}

// learnModule learns the secrets that stand in the code: defaults of sensitive
// variables, and constants given to those or to sensitive arguments.
func (r *Redactor) learnModule(module *tfjson.ConfigModule) {
	for name, variable := range module.Variables {
		if variable != nil {
			r.learnValue(name, variable.Default, variable.Sensitive)
		}
	}
	for _, resource := range module.Resources {
		if resource != nil {
			r.learnConstants(addr.Resource{Mode: modeOf(resource.Mode), Type: resource.Type}, constants(resource.Expressions))
		}
	}
	for _, call := range module.ModuleCalls {
		if call == nil || call.Module == nil {
			continue
		}
		for name, constant := range constants(call.Expressions) {
			declared := call.Module.Variables[name]
			r.learnValue(name, constant, declared != nil && declared.Sensitive)
		}
		r.learnModule(call.Module)
	}
}

func (r *Redactor) learnConstants(resource addr.Resource, arguments map[string]any) {
	learner{r, ""}.from(arguments, nil, r.schemas.shapeOf("", resource.Mode, resource.Type))
	value.Leaves(arguments, func(path addr.Path, leaf any) {
		var names []string
		for _, step := range path {
			if name, isField := step.Field(); isField {
				names = append(names, name)
			}
		}
		r.LearnLiteral(resource, names, textOf(leaf))
	})
}

// constants returns the arguments of a block that are literals.
func constants(expressions map[string]*tfjson.Expression) map[string]any {
	object := map[string]any{}
	for name, expression := range expressions {
		if expression == nil || expression.ExpressionData == nil {
			continue
		}
		var blocks []any
		for _, block := range expression.NestedBlocks {
			blocks = append(blocks, constants(block))
		}
		object[name] = expression.ConstantValue
		if blocks != nil {
			object[name] = blocks
		}
	}
	return object
}

func modeOf(mode tfjson.ResourceMode) addr.Mode {
	if mode == tfjson.DataResourceMode {
		return addr.Data
	}
	return addr.Managed
}
