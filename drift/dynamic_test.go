package drift_test

import (
	"fmt"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// dynamicCase holds, as JSON, the sides of an attribute of dynamic type. With
// no planned value there is only a refresh-only plan.
type dynamicCase struct{ name, rule, code, recorded, actual, planned, want string }

func (c dynamicCase) input(t *testing.T) drift.Input {
	t.Helper()
	list := func(name, before, after string) string {
		return fmt.Sprintf(`%q: [{"address": "t.n", "change": {"actions": ["update"], "before": {"input": %s}, "after": {"input": %s}}}]`, name, before, after)
	}
	text := `{"format_version": "1.2", "planned_values": {}, ` + list("resource_drift", c.recorded, c.actual)
	if c.planned != "" {
		text += "," + list("resource_changes", c.actual, c.planned)
	}
	plan, err := drift.ReadPlan(strings.NewReader(text + "}"))
	if err != nil {
		t.Fatal(err)
	}
	code, _ := value.Decode([]byte(c.code))
	block := &drift.Block{Value: func(_ addr.Instance, path addr.Path, _ any) drift.Value {
		return drift.Value{JSON: value.Get(code, path[1:])}
	}}
	if path, _ := addr.ParsePath(c.rule); c.rule != "" {
		block.Ignores = []drift.Rule{{Text: c.rule, Path: path}}
	}
	resource, _ := addr.ParseResource("t.n")
	schema := &tfjson.Schema{Block: &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"input": {AttributeType: cty.DynamicPseudoType, Optional: true}}}}
	in := drift.Input{
		Refresh: plan, Code: &drift.Code{Blocks: map[addr.Resource]*drift.Block{resource: block}},
		Schemas: &tfjson.ProviderSchemas{Schemas: map[string]*tfjson.ProviderSchema{"p": {ResourceSchemas: map[string]*tfjson.Schema{"t": schema}}}},
	}
	if c.planned != "" {
		in.Refresh, in.Normal = nil, plan
	}
	return in
}

func TestAttributesOfDynamicType(t *testing.T) {
	const ab, ba = `["a","b"]`, `["b","a"]`
	const old, name, other = `{"Name":1,"Other":1}`, `{"Name":2,"Other":1}`, `{"Name":1,"Other":2}`
	for _, c := range []dynamicCase{
		{"a reorder that the plan undoes", "", ab, ab, ba, ab, "input unmasked reverts"},
		{"a reorder with no normal plan", "", ab, ab, ba, "", "input unmasked unknown"},
		{"a reorder that the plan keeps", "", ab, ab, ba, ba, ""},
		{"a reorder in an inner list", "", "[" + ab + "]", "[" + ab + "]", "[" + ba + "]", "[" + ab + "]", "input unmasked reverts"},
		{"a dot that works", "input.Name", name, old, old, old, "input.Name masked keeps; masking"},
		{"a dot with no normal plan", "input.Name", name, old, old, "", "not-evaluated"},
		{"a dot with nothing to hide", "input.Name", old, old, old, "", "idle"},
		{"a key that masks the whole object", `input["Name"]`, other, old, old, old, `input["Other"] masked keeps; masking`},
		{"a key of a map", `input["Name"]`, other, old, old, other, "idle"},
		{"a key with no normal plan", `input["Name"]`, other, old, old, "", "not-evaluated"},
		{"no narrower rule is sure to work", "input", name, old, old, old, `input["Name"] masked keeps; masking`},
	} {
		result := drift.Classify(c.input(t))
		var got []string
		for _, change := range result.Changes {
			got = append(got, fmt.Sprintf("%s %s %s", change.Path, change.Class, change.Next))
		}
		for _, use := range result.Rules {
			got = append(got, string(use.Status))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
