package redact

import (
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/planjson"
	"github.com/tfstrata/tfstrata/internal/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Redactor learns secrets and withholds them. It is not safe for concurrent use.
type Redactor struct {
	secrets secrets
	shapes  *value.Shapes
	names   map[string]bool
	// short holds, by address, an object's secrets that are too short to search
	// for elsewhere. Within that object a copy is still withheld.
	short map[string]map[string]bool
}

// New returns a redactor that knows no secret yet.
func New() *Redactor {
	return &Redactor{names: map[string]bool{}, short: map[string]map[string]bool{}}
}

// UseSchemas makes what is learnt from now on include the attributes that a
// provider declares sensitive or write-only.
func (r *Redactor) UseSchemas(schemas *tfjson.ProviderSchemas) { r.shapes = value.NewShapes(schemas) }

// Learn takes all that a JSON value holds for a secret.
func (r *Redactor) Learn(v any) { r.learnSecret("", v) }

func (r *Redactor) learnSecret(address string, v any) {
	value.Leaves(v, func(_ addr.Path, leaf any) {
		text, _ := value.Text(leaf)
		r.secrets.add(text)
		r.learnShort(address, leaf, shortest)
		if document, ok := value.Document(leaf); ok {
			r.learnLikely(document)
		}
	})
}

// learnShort notes, for one object alone, a text that is shorter than a limit.
func (r *Redactor) learnShort(address string, leaf any, limit int) {
	if text, _ := leaf.(string); address != "" && text != "" && len(text) < limit {
		if r.short[address] == nil {
			r.short[address] = map[string]bool{}
		}
		r.short[address][text] = true
	}
}

// learnLikely learns from a value that is secret by its looks or its company
// alone. Short words there, such as "none" or "admin", are left to be printed
// where they stand elsewhere.
func (r *Redactor) learnLikely(v any) {
	value.Leaves(v, func(_ addr.Path, leaf any) {
		if text, _ := leaf.(string); len(text) >= distinctive {
			r.secrets.add(text)
		}
	})
}

// learnFrom finds the secrets in a value by marks, schema and names.
func (r *Redactor) learnFrom(address string, v, marks any, shape *value.Shape) {
	if marks == true || shape.Traits().Sensitive {
		r.learnSecret(address, v)
		return
	}
	switch v := v.(type) {
	case map[string]any:
		memberMarks, _ := marks.(map[string]any)
		for name, member := range v {
			if r.holdsSecretByName(v, name) {
				r.learnLikely(member)
				// The path to the value of a pair does not show its label.
				if isPairValue([]byte(name)) && member != "true" && member != "false" {
					r.learnShort(address, member, distinctive)
				}
			}
			r.learnFrom(address, member, memberMarks[name], shape.Child(name))
		}
	case []any:
		elementMarks, _ := marks.([]any)
		for i, element := range v {
			var mark any
			if i < len(elementMarks) {
				mark = elementMarks[i]
			}
			r.learnFrom(address, element, mark, shape.Child(""))
		}
	case string:
		if document, ok := value.Document(v); ok {
			r.learnFrom(address, document, nil, nil)
		}
	}
}

// holdsSecretByName reports whether an object's member is text under a
// secret-like name. Blocks so named mostly describe a secret, and are judged
// by their own members.
func (r *Redactor) holdsSecretByName(object map[string]any, name string) bool {
	member := object[name]
	if list, _ := member.([]any); len(list) > 0 {
		if _, isBlock := list[0].(map[string]any); isBlock {
			return false
		}
	}
	if _, isFlag := member.(bool); isFlag || value.IsEmpty(member) {
		return false
	}
	return r.isSecretName(name) || (name == "value" || name == "Value") && r.isSecretPair(object)
}

// LearnObject learns the secrets of an object in state.
func (r *Redactor) LearnObject(object *state.Object) {
	shape := r.shapes.Of(object.Provider.Source, object.Address.Mode, object.Address.Type)
	attributes := r.suspects(object, shape)
	if len(attributes) == 0 {
		return
	}
	address := object.Address.String()
	for _, path := range object.Sensitive {
		r.learnSecret(address, value.Get(attributes, path))
	}
	r.learnFrom(address, attributes, nil, shape)
}

// LearnOutputs learns the sensitive outputs of a state.
func (r *Redactor) LearnOutputs(outputs map[string]state.Output) {
	for name, output := range outputs {
		if v, err := value.Decode(output.Value); err == nil {
			r.learnNamed(name, v, output.Sensitive)
		}
	}
}

func (r *Redactor) learnNamed(name string, v, marks any) {
	r.learnFrom("", map[string]any{name: v}, map[string]any{name: marks}, nil)
}

// LearnPlan learns the secrets in every part of a plan.
func (r *Redactor) LearnPlan(plan *tfjson.Plan) {
	for resource := range planjson.Prior(plan) {
		r.learnFrom(resource.Address, resource.AttributeValues, planjson.Marks(resource), r.shapeOf(resource.ProviderName, resource.Mode, resource.Type))
	}
	for _, changes := range [][]*tfjson.ResourceChange{plan.ResourceDrift, plan.ResourceChanges} {
		for _, change := range changes {
			r.learnChange(change.Address, change.Change, r.shapeOf(change.ProviderName, change.Mode, change.Type))
		}
	}
	for _, change := range plan.OutputChanges {
		r.learnChange("", change, nil)
	}
	if plan.PriorState != nil && plan.PriorState.Values != nil {
		for name, output := range plan.PriorState.Values.Outputs {
			if output != nil {
				r.learnNamed(name, output.Value, output.Sensitive)
			}
		}
	}
	var root tfjson.ConfigModule
	if plan.Config != nil && plan.Config.RootModule != nil {
		root = *plan.Config.RootModule
	}
	for name, variable := range plan.Variables {
		if declared := root.Variables[name]; variable != nil {
			r.learnNamed(name, variable.Value, declared != nil && declared.Sensitive)
		}
	}
	r.learnModule(&root)
}

// learnChange applies the marks of either side to both.
func (r *Redactor) learnChange(address string, change *tfjson.Change, shape *value.Shape) {
	if change == nil {
		return
	}
	for _, side := range []any{change.Before, change.After} {
		r.learnFrom(address, side, change.BeforeSensitive, shape)
		if value.FlaggedWithin(change.AfterSensitive, nil) {
			r.learnFrom(address, side, change.AfterSensitive, nil)
		}
	}
}

// learnModule learns the secrets that stand in the code: defaults of sensitive
// variables, and constants given to those or to sensitive arguments.
func (r *Redactor) learnModule(module *tfjson.ConfigModule) {
	for name, variable := range module.Variables {
		if variable != nil {
			r.learnNamed(name, variable.Default, variable.Sensitive)
		}
	}
	for _, resource := range module.Resources {
		if resource != nil {
			r.learnFrom("", constants(resource.Expressions), nil, r.shapeOf("", resource.Mode, resource.Type))
		}
	}
	for _, call := range module.ModuleCalls {
		if call == nil || call.Module == nil {
			continue
		}
		for name, constant := range constants(call.Expressions) {
			declared := call.Module.Variables[name]
			r.learnNamed(name, constant, declared != nil && declared.Sensitive)
		}
		r.learnModule(call.Module)
	}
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
		if object[name] = expression.ConstantValue; blocks != nil {
			object[name] = blocks
		}
	}
	return object
}

func (r *Redactor) shapeOf(provider string, mode tfjson.ResourceMode, typeName string) *value.Shape {
	if mode == tfjson.DataResourceMode {
		return r.shapes.Of(provider, addr.Data, typeName)
	}
	return r.shapes.Of(provider, addr.Managed, typeName)
}
