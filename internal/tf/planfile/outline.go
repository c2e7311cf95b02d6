package planfile

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Outline is the part of a plan's JSON that takes no provider: the variables and the prior
// state. It lacks the marks that only a schema has, so its values are for comparing, not for printing.
type Outline struct {
	*tfjson.Plan
	// Unchanged is set where the refresh left every managed object as it was, and none was moved.
	Unchanged bool
}

// Outline reads the outline of a plan.
func (f File) Outline() (*Outline, error) {
	plan, err := decode(f, planEntry, readPlanMessage)
	if err != nil {
		return nil, err
	}
	variables, err := plan.variables()
	if err != nil {
		return nil, err
	}
	previous, err := decode(f, previousEntry, readState)
	if err != nil {
		return nil, err
	}
	refreshed, err := decode(f, refreshedEntry, readState)
	if err != nil {
		return nil, err
	}
	return &Outline{
		Plan:      &tfjson.Plan{TerraformVersion: refreshed.TerraformVersion, Variables: variables, PriorState: shown(refreshed)},
		Unchanged: len(plan.all(driftField)) == 0 && slices.EqualFunc(managed(previous), managed(refreshed), sameObject),
	}, nil
}

func readState(r io.Reader) (*state.State, error) {
	return state.Read(r, state.ReadOptions{Identity: true, Attributes: func(addr.Instance) bool { return true }})
}

func managed(s *state.State) []state.Object {
	return slices.DeleteFunc(slices.Clone(s.Objects), func(o state.Object) bool { return o.Address.Mode != addr.Managed })
}

// sameObject compares bytes, as one process has written both states, in one order and one spelling.
func sameObject(a, b state.Object) bool {
	return a.Address == b.Address && a.Deposed == b.Deposed && bytes.Equal(a.Attributes, b.Attributes)
}

func (m message) variables() (map[string]*tfjson.PlanVariable, error) {
	variables := map[string]*tfjson.PlanVariable{}
	for _, f := range m.all(variablesField) {
		entry, err := parseMessage(f.content)
		if err != nil {
			return nil, err
		}
		decoded, err := decodeValue(entry.get(valueField))
		if err != nil {
			return nil, errUnknownFormat // the error may quote the value
		}
		variables[string(entry.get(keyField))] = &tfjson.PlanVariable{Value: decoded}
	}
	return variables, nil
}

func decodeValue(encoded []byte) (any, error) {
	wrapper, err := parseMessage(encoded)
	if err != nil {
		return nil, err
	}
	typed, err := msgpack.Unmarshal(wrapper.get(msgpackField), cty.DynamicPseudoType)
	if err != nil {
		return nil, err
	}
	text, err := ctyjson.Marshal(typed, typed.Type())
	if err != nil {
		return nil, err
	}
	return value.Decode(text)
}

// shown lays a state out as a plan's prior state, with all objects in the root module.
func shown(s *state.State) *tfjson.State {
	values := &tfjson.StateValues{RootModule: &tfjson.StateModule{}, Outputs: map[string]*tfjson.StateOutput{}}
	for name, output := range s.Outputs {
		decoded, _ := value.Decode(output.Value) // the state's reader has checked it
		values.Outputs[name] = &tfjson.StateOutput{Value: decoded, Sensitive: output.Sensitive}
	}
	for i := range s.Objects {
		values.RootModule.Resources = append(values.RootModule.Resources, shownObject(&s.Objects[i]))
	}
	return &tfjson.State{Values: values}
}

func shownObject(o *state.Object) *tfjson.StateResource {
	resource := &tfjson.StateResource{
		Address: o.Address.String(), Mode: tfjson.ManagedResourceMode, Type: o.Address.Type, Name: o.Address.Name,
		ProviderName: o.Provider.Source, DeposedKey: o.Deposed, Tainted: o.Tainted, AttributeValues: value.Attributes(o.Attributes),
	}
	if o.Address.Mode == addr.Data {
		resource.Mode = tfjson.DataResourceMode
	}
	if o.Identity != "" {
		resource.IdentityValues = value.Attributes([]byte(o.Identity))
	}
	for _, dependency := range o.Dependencies {
		resource.DependsOn = append(resource.DependsOn, dependency.String())
	}
	var marks any = map[string]any{}
	for _, path := range value.Marks(o.Sensitive) {
		if !value.Flagged(marks, path) {
			marks = value.With(marks, path, true)
		}
	}
	resource.SensitiveValues = json.RawMessage(value.Encode(marks))
	return resource
}
