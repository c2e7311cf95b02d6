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
	edges   map[edgesKey][]Dependency
}

type edgesKey struct {
	from           addr.Resource
	skipsDependsOn bool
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
	// behind is set in place of a resource. It stands for all that a call's depends_on waits for, where
	// the value waits for a resource in that call as well. So a chain of calls does not make its closure.
	behind *Call
}

// resolve ties the entries of a depends_on to m, and marks those that name a whole module.
func (g *graph) resolve(m *Module, entries []DependsOn) {
	for i := range entries {
		entry := &entries[i]
		entry.module = m
		ref := entry.reference
		if call := m.Calls[field(ref.path, 1)]; call != nil && ref.path[0].Attr == "module" {
			output, _ := ref.member(2, call.Repeat)
			entry.Module = output == ""
		}
	}
}

// unfolded returns origins with the resources in place of each that is behind a call.
func (g *graph) unfolded(origins []origin) (resources []origin) {
	seen := map[*Call]bool{}
	for queue := slices.Clip(origins); len(queue) > 0; queue = queue[1:] {
		switch o := queue[0]; {
		case o.behind == nil:
			resources = append(resources, o)
		case !seen[o.behind]:
			seen[o.behind], queue = true, append(queue, g.awaited(o.behind)...)
		}
	}
	return resources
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
	repeats := g.once(symbol{call.parent, "repetition", call.block.labels[0]}, func() []origin {
		return orderOnly(g.trace(call.parent, call.block, repetitionReferences(call.block)))
	})
	inside := g.inside(call, ref)
	isOwn := func(o origin) bool {
		return o.behind == nil && (o.resource == call.StandIn() || call.Address.Contains(o.resource.Module))
	}
	if len(call.DependsOn) > 0 && slices.ContainsFunc(inside, isOwn) {
		return slices.Concat(repeats, []origin{{behind: call, orderOnly: true}}, inside)
	}
	return slices.Concat(repeats, g.awaited(call), inside)
}

// inside traces a reference to a module call into the module.
func (g *graph) inside(call *Call, ref reference) (origins []origin) {
	m := call.module
	used, literal := ref.member(2, call.Repeat)
	switch {
	case g.tree.Resource(call.StandIn()) != nil:
		return []origin{{resource: call.StandIn(), attribute: used}}
	case m == nil:
		return nil
	case used == "":
		for name := range m.Outputs {
			origins = append(origins, g.output(m, name)...)
		}
	case m.Outputs[used] != nil:
		origins = g.output(m, used)
	}
	// Terraform sees no output in module.x[*].id, and waits for the whole module.
	if !literal {
		origins = append(origins, g.contents(m)...)
	}
	return origins
}

// awaited returns the origins of a call's depends_on.
func (g *graph) awaited(call *Call) []origin {
	return g.once(symbol{call.parent, "depends_on", call.block.labels[0]}, func() []origin {
		return orderOnly(g.trace(call.parent, call.block, staticReferences(call.block.expr("depends_on"))))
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
		stripped[i] = origin{resource: o.resource, behind: o.behind, orderOnly: true}
	}
	return stripped
}
