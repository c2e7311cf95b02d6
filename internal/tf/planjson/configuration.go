package planjson

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Configuration is a plan's account of the code. It has no locals, lifecycle or dynamic
// blocks, and of an expression only its references or its constant value.
type Configuration struct {
	// Modules and Resources are empty where the plan has no such account.
	Modules   map[addr.Module]*Module
	Resources map[addr.Resource]*tfjson.ConfigResource
}

// Module is one module of a [Configuration].
type Module struct {
	*tfjson.ConfigModule
	Address addr.Module
	// Call is nil for the root.
	Call   *tfjson.ModuleCall
	parent *Module
}

// ConfigurationOf indexes the configuration in a plan.
func ConfigurationOf(plan *tfjson.Plan) *Configuration {
	c := &Configuration{map[addr.Module]*Module{}, map[addr.Resource]*tfjson.ConfigResource{}}
	if plan.Config != nil && plan.Config.RootModule != nil {
		c.add(&Module{ConfigModule: plan.Config.RootModule})
	}
	return c
}

func (c *Configuration) add(m *Module) {
	c.Modules[m.Address] = m
	for _, resource := range m.Resources {
		if resource == nil {
			continue
		}
		if address, err := addr.ParseResource(resource.Address); err == nil {
			address.Module = m.Address
			c.Resources[address] = resource
		}
	}
	for name, call := range m.ModuleCalls {
		if call != nil && call.Module != nil {
			c.add(&Module{call.Module, m.Address.Child(name), call, m})
		}
	}
}

// Arguments returns the sorted names of what a resource's block sets.
func (c *Configuration) Arguments(resource addr.Resource) []string {
	if c.Resources[resource] == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(c.Resources[resource].Expressions))
}

// Reading is an attribute of a resource, or with "" any of them.
type Reading struct {
	Resource  addr.Resource
	Attribute string
}

// Reads returns what an argument reads from other resources, or for "" what count and
// for_each do. complete is false where a local or a missing block hides some of that.
func (c *Configuration) Reads(resource addr.Resource, argument string) (reads []Reading, complete bool) {
	block, m := c.Resources[resource], c.Modules[resource.Module]
	if block == nil {
		return nil, false
	}
	t := &tracer{Configuration: c, complete: true, seen: map[*tfjson.Expression]bool{}}
	if argument != "" {
		t.trace(m, block.Expressions[argument], block.ForEachExpression)
		return t.reads, t.complete
	}
	t.trace(m, block.CountExpression, nil)
	t.trace(m, block.ForEachExpression, nil)
	for ; m.Call != nil; m = m.parent {
		t.trace(m.parent, m.Call.CountExpression, nil)
		t.trace(m.parent, m.Call.ForEachExpression, nil)
	}
	return t.reads, t.complete
}

// Awaits returns the resources that depends_on names, in a resource's block or in a call around it.
func (c *Configuration) Awaits(resource addr.Resource) (awaited []addr.Resource) {
	block, m := c.Resources[resource], c.Modules[resource.Module]
	if block == nil {
		return nil
	}
	awaited = c.named(m, block.DependsOn)
	for ; m.Call != nil; m = m.parent {
		awaited = append(awaited, c.named(m.parent, m.Call.DependsOn)...)
	}
	slices.SortFunc(awaited, addr.Resource.Compare)
	return slices.Compact(awaited)
}

// named takes a module for all of its resources.
func (c *Configuration) named(m *Module, addresses []string) (resources []addr.Resource) {
	for _, address := range addresses {
		names := namesIn(address)
		if names[0] != "module" {
			t := &tracer{Configuration: c, seen: map[*tfjson.Expression]bool{}}
			t.follow(m, names, nil)
			for _, read := range t.reads {
				resources = append(resources, read.Resource)
			}
			continue
		}
		for resource := range c.Resources {
			if m.Address.Child(names[1]).Contains(resource.Module) {
				resources = append(resources, resource)
			}
		}
	}
	return resources
}

type tracer struct {
	*Configuration
	reads    []Reading
	complete bool
	seen     map[*tfjson.Expression]bool
}

// trace follows an expression of a module. forEach is that of the block which holds it.
func (t *tracer) trace(m *Module, expression, forEach *tfjson.Expression) {
	if expression == nil || expression.ExpressionData == nil || t.seen[expression] {
		return
	}
	t.seen[expression] = true
	for _, block := range expression.NestedBlocks {
		for _, name := range slices.Sorted(maps.Keys(block)) {
			t.trace(m, block[name], forEach)
		}
	}
	for _, names := range References(expression) {
		t.follow(m, names, forEach)
	}
}

func (t *tracer) follow(m *Module, names Names, forEach *tfjson.Expression) {
	switch names[0] {
	case "local":
		t.complete = false
	case "each":
		t.trace(m, forEach, nil)
	case "var":
		if m.Call != nil {
			t.trace(m.parent, m.Call.Expressions[names[1]], m.Call.ForEachExpression)
		}
	case "module":
		child := t.Modules[m.Address.Child(names[1])]
		if child == nil {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(child.Outputs)) {
			if output := child.Outputs[name]; output != nil && (names[2] == name || child.Outputs[names[2]] == nil) {
				t.trace(child, output.Expression, nil)
			}
		}
	case "data":
		t.read(addr.Resource{Module: m.Address, Mode: addr.Data, Type: names[1], Name: names[2]}, names[3])
	default:
		t.read(addr.Resource{Module: m.Address, Mode: addr.Managed, Type: names[0], Name: names[1]}, names[2])
	}
}

func (t *tracer) read(resource addr.Resource, attribute string) {
	if t.Resources[resource] != nil {
		t.reads = append(t.reads, Reading{resource, attribute})
	}
}

// References returns the names in each reference of an expression, without keys. A plan follows
// every reference with its own beginnings, which are left out.
func References(expression *tfjson.Expression) (references []Names) {
	for i, text := range expression.References {
		if i > 0 && (strings.HasPrefix(expression.References[i-1], text+".") || strings.HasPrefix(expression.References[i-1], text+"[")) {
			continue
		}
		references = append(references, namesIn(text))
	}
	return references
}

// Names are the first names in a reference, such as data, a type, a name and an attribute. Those that it lacks are "".
type Names [4]string

func namesIn(reference string) (names Names) {
	path, _ := addr.ParsePath(reference) // what does not parse names nothing
	path = slices.DeleteFunc(path, func(step addr.Step) bool { return step.Attr == "" })
	for i := range min(len(path), len(names)) {
		names[i] = path[i].Attr
	}
	return names
}

// IsConstant reports whether the plan holds the value of an argument.
func (c *Configuration) IsConstant(resource addr.Resource, argument string) bool {
	if c.Resources[resource] == nil {
		return false
	}
	expression := c.Resources[resource].Expressions[argument]
	return expression != nil && expression.ExpressionData != nil && expression.ConstantValue != nil && len(expression.References) == 0
}
