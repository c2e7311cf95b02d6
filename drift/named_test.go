package drift_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/state/addr"
)

// codedCase is a parent whose code is known, with what the refresh changed in it. Attributes are JSON members.
type codedCase struct {
	name, parent, before, after string
	// planned, if set, makes the plan an update to those attributes.
	planned string
	// sets and ignores name arguments of the parent. readOnly names attributes of any type.
	sets, ignores, readOnly []string
	others                  map[string]string
	// reads maps "address argument" to "resource attribute".
	reads map[string]string
	want  string
}

func (c codedCase) input(t *testing.T) drift.Input {
	t.Helper()
	address, objects := c.parent+".parent", map[string]string{c.parent + ".parent": c.after}
	maps.Copy(objects, c.others)
	code, schemas := &drift.Code{Blocks: map[addr.Resource]*drift.Block{}}, map[string]*tfjson.Schema{}
	var resources []string
	for name, members := range objects {
		resource, _ := addr.ParseResource(name)
		resources = append(resources, fmt.Sprintf(`{"address": %q, "values": {%s}}`, name, members))
		code.Blocks[resource], schemas[resource.Type] = c.block(name), c.schema(t, members)
	}
	change := fmt.Sprintf(`{"actions": ["no-op"], "before": {%s}, "after": {%[1]s}}`, c.after)
	if c.planned != "" {
		change = fmt.Sprintf(`{"actions": ["update"], "before": {%s}, "after": {%s}}`, c.after, c.planned)
	}
	plan, err := drift.ReadPlan(strings.NewReader(fmt.Sprintf(`{"format_version": "1.2", "planned_values": {},
		"resource_drift": [{"address": %q, "change": {"actions": ["update"], "before": {%s}, "after": {%s}}}],
		"resource_changes": [{"address": %[1]q, "change": %[4]s}], "prior_state": {"values": {"root_module": {"resources": [%s]}}}}`,
		address, c.before, c.after, change, strings.Join(resources, ","))))
	if err != nil {
		t.Fatal(err)
	}
	return drift.Input{Normal: plan, Code: code, Schemas: &tfjson.ProviderSchemas{Schemas: map[string]*tfjson.ProviderSchema{"p": {ResourceSchemas: schemas}}}}
}

func (c codedCase) block(address string) *drift.Block {
	var references []drift.Reference
	for from, to := range c.reads {
		if argument, isOwn := strings.CutPrefix(from, address+" "); isOwn {
			name, attribute, _ := strings.Cut(to, " ")
			resource, _ := addr.ParseResource(name)
			references = append(references, drift.Reference{Argument: argument, To: resource, Attribute: attribute})
		}
	}
	block := &drift.Block{
		References: func() []drift.Reference { return references },
		Sets:       func(path addr.Path) bool { return slices.Contains(c.sets, path[0].Attr) },
	}
	for _, name := range c.ignores {
		block.Ignores = append(block.Ignores, drift.Rule{Text: name, Path: addr.Path{{Attr: name}}})
	}
	return block
}

// schema is in the manner of the legacy SDK, where the provider may fill in whatever the code leaves out.
func (c codedCase) schema(t *testing.T, members string) *tfjson.Schema {
	var attributes map[string]any
	if err := json.Unmarshal([]byte("{"+members+"}"), &attributes); err != nil {
		t.Fatal(err)
	}
	block := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}, NestedBlocks: map[string]*tfjson.SchemaBlockType{}}
	for name := range attributes {
		block.Attributes[name] = &tfjson.SchemaAttribute{Computed: true, Optional: !slices.Contains(c.readOnly, name)}
	}
	block.NestedBlocks["ingress"] = &tfjson.SchemaBlockType{NestingMode: tfjson.SchemaNestingModeSet, Block: &tfjson.SchemaBlock{}}
	return &tfjson.Schema{Block: block}
}

func checkCoded(t *testing.T, cases []codedCase) {
	t.Helper()
	for _, c := range cases {
		var got []string
		for _, change := range drift.Classify(c.input(t)).Changes {
			got = append(got, fmt.Sprint(change.Path, " ", change.Class, " ", change.Next))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSiblingsByAnyName(t *testing.T) {
	const team, eip = `"id": "17", "slug": "ops", `, `"id": "eipalloc-1", "allocation_id": "eipalloc-1", `
	gateway := map[string]string{"aws_nat_gateway.g": `"id": "nat-1", "allocation_id": "eipalloc-1", "network_interface_id": ""`}
	attaches := map[string]string{"aws_nat_gateway.g allocation_id": "aws_eip.parent id"}
	checkCoded(t, []codedCase{
		{
			name: "another identifier, and an irregular plural", parent: "x_team", before: team + `"policies": []`, after: team + `"policies": ["read"]`,
			others: map[string]string{"x_grant.g": `"owner": "ops", "policy": "read"`}, reads: map[string]string{"x_grant.g owner": "x_team.parent slug"},
			want: "policies sibling keeps",
		},
		{
			name: "the same word with no reference", parent: "x_team", before: team + `"policies": []`, after: team + `"policies": ["read"]`,
			others: map[string]string{"x_grant.g": `"owner": "ops", "policy": "read"`},
			want:   "policies unconfigured keeps",
		},
		{
			name: "a name where the parent holds an id", parent: "x_team", before: team + `"user_ids": []`, after: team + `"user_ids": ["5", "6"]`,
			others: map[string]string{"x_seat.s": `"team_id": "17", "user_name": "ann"`, "x_user.ann": `"id": "5", "name": "ann"`, "x_user.eve": `"id": "6", "name": "eve"`},
			reads:  map[string]string{"x_seat.s user_name": "x_user.ann name"},
			want:   "user_ids unconfigured keeps, user_ids sibling keeps",
		},
		{
			name: "an id that the sibling leaves blank", parent: "aws_eip", before: eip + `"network_interface": ""`, after: eip + `"network_interface": "eni-1"`,
			others: gateway, reads: attaches, readOnly: []string{"network_interface_id"},
			want: "network_interface sibling keeps",
		},
		{
			name: "the address is then taken elsewhere", parent: "aws_eip", before: eip + `"network_interface": "eni-1"`, after: eip + `"network_interface": "eni-2"`,
			others: gateway, reads: attaches, readOnly: []string{"network_interface_id"},
			want: "network_interface unconfigured keeps",
		},
	})
}

func TestWhatACorrectiveApplyLeavesOnTheParent(t *testing.T) {
	group := func(ports ...int) string {
		var rules []string
		for _, port := range ports {
			rules = append(rules, fmt.Sprintf(`{"port": %d}`, port))
		}
		return `"id": "sg-1", "ingress": [` + strings.Join(rules, ",") + "]"
	}
	rule := map[string]string{"x_rule.r": `"group_id": "sg-1", "port": 443`}
	list := map[string]string{"x_group_policies.p": `"group_id": "sg-1", "policies": ["read"]`}
	policies := func(names string) string { return `"id": "sg-1", "policies": [` + names + "]" }
	checkCoded(t, []codedCase{
		{name: "a rule that is put back", parent: "x_group", before: group(22), after: group(443), others: rule, want: "ingress sibling keeps"},
		{name: "one more is gone", parent: "x_group", before: group(22, 80), after: group(443), others: rule, want: "ingress unconfigured keeps, ingress sibling keeps"},
		{name: "only a removal", parent: "x_group", before: group(80, 443), after: group(443), others: rule, want: "ingress unconfigured keeps"},
		{name: "a list that is put back", parent: "x_group", before: policies(`"admin", "read"`), after: policies(`"read"`), others: list, want: "policies sibling keeps"},
		{name: "a list that others share", parent: "x_group", before: policies(`"a", "b", "read"`), after: policies(`"a", "read"`), others: list, want: "policies unconfigured keeps"},
	})
}

func TestValuesThatFollowAnArgument(t *testing.T) {
	function := func(hash, sha, role string) string {
		return fmt.Sprintf(`"id": "f", "source_code_hash": %q, "code_sha256": %q, "role": %q`, strings.Repeat(hash, 44), strings.Repeat(sha, 44), strings.Repeat(role, 44))
	}
	deploy := func(name, before, after, want string) codedCase {
		return codedCase{name: name, parent: "x_function", before: before, after: after, sets: []string{"source_code_hash"}, ignores: []string{"source_code_hash"}, want: want}
	}
	server := func(size, label, cores, etag string) string {
		return fmt.Sprintf(`"id": "s", "size": %q, "label": %q, "cores": %s, "etag": %q`, size, label, cores, etag)
	}
	checkCoded(t, []codedCase{
		deploy("the first deploy", function("a", "a", "r"), function("a", "b", "r"), "code_sha256 masked keeps"),
		deploy("a later deploy", function("a", "b", "r"), function("a", "c", "r"), "code_sha256 masked keeps"),
		deploy("another attribute", function("a", "a", "r"), function("a", "a", "s"), "role unconfigured keeps"),
		{
			name: "computed values beside a reverted one", parent: "x_server", sets: []string{"size"}, readOnly: []string{"label", "cores", "etag"},
			before: server("small", "s/small", "2", "x"), after: server("large", "s/large", "8", "y"), planned: server("small", "s/large", "8", "y"),
			want: "cores computed unknown, etag computed overwrites, label computed reverts, size unmasked reverts",
		},
	})
}
