package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Via says what makes a [Dependency].
type Via uint8

// The ways to depend on a resource.
const (
	Reference      Via = iota // an expression
	DependsOnArg              // depends_on, of the resource or of a module call around it
	ReplaceTrigger            // replace_triggered_by
)

// Dependency is an edge from one resource to another, with no resource between.
type Dependency struct {
	On  addr.Resource
	Via Via
	// Argument is the top-level argument or block of the dependent that
	// receives the value. It is "" for meta-arguments, and where the edge
	// carries no value, as from an output's depends_on.
	Argument string
	// Attribute is the top-level attribute of On that is read, and "" where
	// that is all of it or not known.
	Attribute string
	// Pos is where the edge starts: in the dependent or in a call around it.
	Pos Pos
}

// DependsOn is one entry of depends_on.
type DependsOn struct {
	Text string
	Pos  Pos
	// Module is set where the entry names a whole module.
	Module bool
	// Targets are the resources that the entry waits for, sorted.
	Targets []addr.Resource

	reference reference
}

func (t *Tree) decodeDependsOn(b *block) ([]DependsOn, error) {
	const fix = "write a list such as [type.name, module.name]"
	entries, ok := elements(b.expr("depends_on"))
	if !ok {
		return nil, codeError(posOf(b.expr("depends_on").Range()), "depends_on is not a literal list", fix)
	}
	var list []DependsOn
	for _, entry := range entries {
		ref, ok := staticReference(entry)
		if !ok {
			return nil, codeError(ref.pos, "an entry of depends_on is not an address", fix)
		}
		list = append(list, DependsOn{Text: t.text(entry), Pos: ref.pos, reference: ref})
	}
	return list, nil
}

// Dependencies returns the edges that the code gives a resource, sorted by
// what they lead to. They are followed through locals, variables and outputs,
// but not through other resources, provider blocks or unloaded modules.
func (t *Tree) Dependencies(address addr.Resource) []Dependency {
	r := t.Resource(address)
	if r == nil {
		return nil
	}
	g := &t.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	edges, ok := g.edges[address]
	if !ok {
		edges = uniqueEdges(address, g.edgesOf(t.Module(address.Module), r))
		g.edges[address] = edges
	}
	return edges
}

func (g *graph) edgesOf(m *Module, r *Resource) []Dependency {
	var edges []Dependency
	for _, name := range r.body.names() {
		edges = append(edges, g.follow(m, r.block, r.body.references(name, nil), Reference, name)...)
	}
	lifecycle := r.block.child("lifecycle")
	edges = append(edges, g.follow(m, r.block, staticReferences(lifecycle.expr("replace_triggered_by")), ReplaceTrigger, "")...)
	others := slices.Concat(
		r.block.references("provisioner", nil), r.block.references("connection", nil),
		lifecycle.references("precondition", nil), lifecycle.references("postcondition", nil),
	)
	edges = append(edges, g.follow(m, r.block, others, Reference, "")...)
	edges = append(edges, g.expansionEdges(m, r.block)...)
	for call := m.Call; call != nil; call = call.parent.Call {
		edges = append(edges, g.expansionEdges(call.parent, call.block)...)
	}
	return edges
}

// expansionEdges returns the edges from count, for_each, enabled and depends_on, which
// must all be resolved before a resource or module call has any instance.
func (g *graph) expansionEdges(m *Module, b *block) []Dependency {
	repeats := slices.Concat(b.references("count", nil), b.references("for_each", nil), b.child("lifecycle").references("enabled", nil))
	return append(g.follow(m, b, repeats, Reference, ""), g.follow(m, b, staticReferences(b.expr("depends_on")), DependsOnArg, "")...)
}

// follow turns references made in the block owner into edges.
func (g *graph) follow(m *Module, owner *block, refs []reference, via Via, argument string) []Dependency {
	var edges []Dependency
	for _, ref := range refs {
		for _, o := range g.origins(m, owner, ref) {
			edge := Dependency{On: o.resource, Via: via, Attribute: o.attribute, Pos: ref.pos}
			if !o.orderOnly {
				edge.Argument = argument
			}
			edges = append(edges, edge)
		}
	}
	return edges
}

// uniqueEdges sorts edges, and drops self-references and those that differ only in position.
func uniqueEdges(from addr.Resource, edges []Dependency) []Dependency {
	compare := func(a, b Dependency) int {
		return cmp.Or(a.On.Compare(b.On), cmp.Compare(a.Via, b.Via),
			strings.Compare(a.Argument, b.Argument), strings.Compare(a.Attribute, b.Attribute))
	}
	edges = slices.DeleteFunc(edges, func(edge Dependency) bool { return edge.On == from })
	slices.SortStableFunc(edges, compare)
	return slices.Clip(slices.CompactFunc(edges, func(a, b Dependency) bool { return compare(a, b) == 0 }))
}
