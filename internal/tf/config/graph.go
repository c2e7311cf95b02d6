package config

import (
	"slices"
	"sync"

	"github.com/tfstrata/tfstrata/state/addr"
)

// graph traces references back to the resources behind them.
type graph struct {
	mu      sync.Mutex
	tree    *Tree
	symbols map[symbol][]origin
	edges   map[addr.Resource][]Dependency
}

// symbol is a named value in a module, such as {m, "local", "name"}.
type symbol struct {
	module     *Module
	kind, name string
}

// origin is a resource that a value waits for.
type origin struct {
	resource  addr.Resource
	attribute string
	// orderOnly is set where nothing of the resource flows into the value.
	orderOnly bool
}

// resolve fills in what the entries of a depends_on in m lead to.
func (g *graph) resolve(m *Module, entries []DependsOn) {
	for i := range entries {
		entry := &entries[i]
		ref := entry.reference
		if call := m.Calls[field(ref.path, 1)]; call != nil && ref.path[0].Attr == "module" {
			output, _ := ref.member(2, call.Repeat)
			entry.Module = output == ""
		}
		for _, o := range g.origins(m, nil, ref) {
			entry.Targets = append(entry.Targets, o.resource)
		}
		slices.SortFunc(entry.Targets, addr.Resource.Compare)
		entry.Targets = slices.Compact(entry.Targets)
	}
}

// origins traces a reference made in m. owner is the resource or module block
// that holds it, if any.
func (g *graph) origins(m *Module, owner *block, ref reference) []origin {
	name := field(ref.path, 1)
	switch ref.path[0].Attr {
	case "each":
		if owner == nil || name == "key" {
			return nil
		}
		return g.trace(m, nil, owner.references("for_each", nil))
	case "local":
		return g.once(symbol{m, "local", name}, func() []origin { return g.trace(m, nil, usageOf(m.locals[name]).references) })
	case "var":
		if m.Call == nil {
			return nil
		}
		return g.once(symbol{m, "var", name}, func() []origin {
			return g.trace(m.Call.parent, m.Call.block, m.Call.block.references(name, nil))
		})
	case "module":
		return g.call(m.Calls[name], ref)
	}
	address, steps := ref.resource(m.Address)
	r := g.tree.Resource(address)
	if r == nil {
		return nil
	}
	attribute, _ := ref.member(steps, r.Repeat)
	return []origin{{resource: address, attribute: attribute}}
}

func (g *graph) trace(m *Module, owner *block, refs []reference) []origin {
	var origins []origin
	for _, ref := range refs {
		origins = append(origins, g.origins(m, owner, ref)...)
	}
	return origins
}

// once caches the distinct origins of a symbol. A reference back to the symbol has none.
func (g *graph) once(s symbol, compute func() []origin) []origin {
	if origins, ok := g.symbols[s]; ok {
		return origins
	}
	g.symbols[s] = nil
	seen := map[origin]bool{}
	var origins []origin
	for _, o := range compute() {
		if !seen[o] {
			seen[o], origins = true, append(origins, o)
		}
	}
	g.symbols[s] = slices.Clip(origins)
	return g.symbols[s]
}

// call traces a reference to a module call.
func (g *graph) call(call *Call, ref reference) []origin {
	if call == nil {
		return nil
	}
	origins := g.expansionOrigins(call)
	m := call.module
	used, literal := ref.member(2, call.Repeat)
	if g.tree.Resource(call.StandIn()) != nil {
		return append(origins, origin{resource: call.StandIn(), attribute: used})
	}
	if m == nil {
		return origins
	}
	for name := range m.Outputs {
		if used == "" || used == name {
			origins = append(origins, g.output(m, name)...)
		}
	}
	// Terraform sees no output in module.x[*].id, and waits for the whole module.
	if !literal {
		origins = append(origins, g.contents(m)...)
	}
	return origins
}

func (g *graph) expansionOrigins(call *Call) []origin {
	return g.once(symbol{call.parent, "module", call.block.labels[0]}, func() []origin {
		var origins []origin
		for _, edge := range g.expansionEdges(call.parent, call.block) {
			origins = append(origins, origin{resource: edge.On, orderOnly: true})
		}
		return origins
	})
}

func (g *graph) output(m *Module, name string) []origin {
	return g.once(symbol{m, "output", name}, func() []origin {
		b := m.Outputs[name].block
		waits := g.trace(m, nil, append(staticReferences(b.expr("depends_on")), b.references("precondition", nil)...))
		return append(g.trace(m, nil, b.references("value", nil)), orderOnly(waits)...)
	})
}

// contents returns what a dependency on a whole module waits for: its resources, the
// origins of its variables, and the same for the modules that it calls.
func (g *graph) contents(m *Module) []origin {
	return g.once(symbol{module: m, kind: "contents"}, func() []origin {
		var origins []origin
		for _, r := range m.resources {
			origins = append(origins, origin{resource: r.Address})
		}
		for name := range m.variables {
			origins = append(origins, g.origins(m, nil, reference{path: addr.Path{{Attr: "var"}, {Attr: name}}})...)
		}
		for _, call := range m.Calls {
			if call.module != nil {
				origins = append(origins, g.contents(call.module)...)
			}
		}
		return orderOnly(origins)
	})
}

func orderOnly(origins []origin) []origin {
	stripped := make([]origin, len(origins))
	for i, o := range origins {
		stripped[i] = origin{resource: o.resource, orderOnly: true}
	}
	return stripped
}
