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

	reference reference
	module    *Module
}

// Targets returns the resources that an entry of depends_on waits for, sorted.
func (t *Tree) Targets(entry DependsOn) (targets []addr.Resource) {
	g := &t.graph
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, o := range g.unfolded(g.origins(entry.module, nil, entry.reference)) {
		targets = append(targets, o.resource)
	}
	slices.SortFunc(targets, addr.Resource.Compare)
	return slices.Compact(targets)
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
// but not through other resources, provider blocks or unloaded modules. What a called
// module's depends_on names is left out where an edge leads into that module, and so on to it.
func (t *Tree) Dependencies(address addr.Resource) []Dependency {
	return t.cachedEdges(tracer{graph: &t.graph}, address)
}

// References is [Tree.Dependencies] without those of depends_on, which on a module may be thousands for each resource in it.
func (t *Tree) References(address addr.Resource) []Dependency {
	return t.cachedEdges(tracer{graph: &t.graph, skipsDependsOn: true}, address)
}

func (t *Tree) cachedEdges(g tracer, address addr.Resource) []Dependency {
	r := t.Resource(address)
	if r == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	key := edgesKey{address, g.skipsDependsOn}
	edges, ok := g.edges[key]
	if !ok {
		edges = uniqueEdges(address, g.edgesOf(r))
		g.edges[key] = edges
	}
	return edges
}

// AllDependencies is [Tree.Dependencies] with none of the given kinds left out. In a chain
// of modules it goes through all the earlier ones, so it is not for asking of every resource.
func (t *Tree) AllDependencies(address addr.Resource, kinds ...Via) []Dependency {
	r := t.Resource(address)
	if r == nil {
		return nil
	}
	t.graph.mu.Lock()
	defer t.graph.mu.Unlock()
	return uniqueEdges(address, tracer{graph: &t.graph, unfolds: kinds}.edgesOf(r))
}

// OwnDependencies is [Tree.Dependencies], unsorted and without those of the calls around the resource. With
// [Tree.CallDependencies] it gives the same graph, but not an edge for each pair of resources in two modules.
func (t *Tree) OwnDependencies(r *Resource) []Dependency {
	t.graph.mu.Lock()
	defer t.graph.mu.Unlock()
	return tracer{graph: &t.graph}.ownEdgesOf(r)
}

// CallDependencies returns the edges that a call gives to all that is in it.
func (t *Tree) CallDependencies(call *Call) []Dependency {
	t.graph.mu.Lock()
	defer t.graph.mu.Unlock()
	return tracer{graph: &t.graph}.expansionEdges(call.parent, call.block)
}

// tracer makes edges of references. It goes on behind module calls for the kinds in unfolds.
type tracer struct {
	*graph
	unfolds        []Via
	skipsDependsOn bool
}

func (g tracer) edgesOf(r *Resource) []Dependency {
	edges := g.ownEdgesOf(r)
	for call := g.tree.Module(r.Address.Module).Call; call != nil; call = call.parent.Call {
		edges = append(edges, g.expansionEdges(call.parent, call.block)...)
	}
	return edges
}

func (g tracer) ownEdgesOf(r *Resource) (edges []Dependency) {
	m := g.tree.Module(r.Address.Module)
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
	return append(edges, g.expansionEdges(m, r.block)...)
}

// expansionEdges returns the edges from count, for_each, enabled and depends_on, which
// must all be resolved before a resource or module call has any instance.
func (g tracer) expansionEdges(m *Module, b *block) []Dependency {
	edges := g.follow(m, b, repetitionReferences(b), Reference, "")
	if g.skipsDependsOn {
		return edges
	}
	return append(edges, g.follow(m, b, staticReferences(b.expr("depends_on")), DependsOnArg, "")...)
}

func repetitionReferences(b *block) []reference {
	return slices.Concat(b.references("count", nil), b.references("for_each", nil), b.child("lifecycle").references("enabled", nil))
}

// follow turns references made in the block owner into edges.
func (g tracer) follow(m *Module, owner *block, refs []reference, via Via, argument string) []Dependency {
	var edges []Dependency
	for _, ref := range refs {
		origins := g.origins(m, owner, ref)
		if slices.Contains(g.unfolds, via) {
			origins = g.unfolded(origins)
		}
		for _, o := range origins {
			if o.behind != nil {
				continue
			}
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
