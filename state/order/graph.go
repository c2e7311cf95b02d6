package order

import (
	"slices"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// scope is the instances of a resource that one recorded dependency reaches:
// those in one module instance if the dependent is in the same module, and
// otherwise all.
type scope struct {
	resource addr.Resource
	within   addr.ModuleInstance
	local    bool
}

// reach returns the scope of a dependency recorded in the given module instance.
func reach(from addr.ModuleInstance, dependency addr.Resource) scope {
	if from.Module() == dependency.Module {
		return scope{dependency, from, true}
	}
	return scope{resource: dependency}
}

// node is a group of objects that share resource, module instance and
// dependencies, or else a scope. A group waits for the two scopes that it lies
// in, and a scope for the groups that depend on it, so 5,000 instances that
// each depend on 5,000 others make a handful of edges.
type node struct {
	waitsFor []*node
	edges    int32           // how long waitsFor will be
	objects  []*state.Object // none for a scope
	resource int32           // index into graph.resources
	wave     int
	cyclic   bool

	visit, low int // Tarjan's bookkeeping
	next       int
	onStack    bool
}

// resource is what the graph knows of one destroyed resource.
type resource struct {
	address addr.Resource
	groups  int
	all     *node
	local   map[addr.ModuleInstance]*node
	// dependents holds each resource with a destroyed object that depends on this.
	dependents []int32
}

type graph struct {
	groups    []*node
	resources []resource
	afters    map[string][]addr.Resource

	// The rest is scratch space for after.
	marks []mark
	key   []byte
	ids   []int32
}

func build(objects []*state.Object) *graph {
	g := &graph{afters: map[string][]addr.Resource{}}
	ids := map[addr.Resource]int32{}
	for _, object := range objects {
		id, ok := ids[object.Address.Resource()]
		if !ok {
			id = int32(len(g.resources))
			ids[object.Address.Resource()] = id
			g.resources = append(g.resources, resource{
				address: object.Address.Resource(), all: &node{}, local: map[addr.ModuleInstance]*node{},
			})
		}
		g.add(object, id)
	}
	g.connect(ids)
	g.marks = make([]mark, len(g.resources))
	return g
}

// add puts an object in a group. State lists the instances of a resource
// together, so it is enough to try the latest group.
func (g *graph) add(object *state.Object, id int32) {
	module := object.Address.Module
	if n := len(g.groups); n > 0 {
		last := g.groups[n-1]
		if first := last.objects[0]; last.resource == id && first.Address.Module == module &&
			slices.Equal(first.Dependencies, object.Dependencies) {
			last.objects = append(last.objects, object)
			return
		}
	}
	r := &g.resources[id]
	r.groups++
	if r.local[module] == nil {
		r.local[module] = &node{}
	}
	g.groups = append(g.groups, &node{objects: []*state.Object{object}, resource: id, waitsFor: []*node{r.all, r.local[module]}})
}

// connect adds the edges. There can be millions, so it counts them first and
// allocates each list once.
func (g *graph) connect(ids map[addr.Resource]int32) {
	counts := make([]int, len(g.resources))
	g.eachEdge(ids, func(_, scope *node, id int32) {
		scope.edges++
		counts[id]++
	})
	g.eachEdge(ids, func(group, scope *node, id int32) {
		r := &g.resources[id]
		if scope.waitsFor == nil {
			scope.waitsFor = make([]*node, 0, scope.edges)
		}
		scope.waitsFor = append(scope.waitsFor, group)
		if r.dependents == nil {
			r.dependents = make([]int32, 0, counts[id])
		}
		if n := len(r.dependents); n == 0 || r.dependents[n-1] != group.resource {
			r.dependents = append(r.dependents, group.resource)
		}
	})
}

// eachEdge visits each group with each scope that it depends on, and the
// resource of that scope.
func (g *graph) eachEdge(ids map[addr.Resource]int32, visit func(group, scope *node, id int32)) {
	// target is what a dependency reaches from one module instance. Dependencies
	// are interned, and a pointer hashes faster than an address.
	type target struct {
		from  addr.ModuleInstance
		scope *node
		id    int32
	}
	targets := map[*addr.Resource]*target{}
	for _, group := range g.groups {
		module := group.objects[0].Address.Module
		for _, dependency := range group.objects[0].Dependencies {
			t := targets[dependency]
			if t == nil || t.from != module {
				t = &target{from: module}
				if id, destroyed := ids[*dependency]; destroyed {
					t.scope, t.id = g.resources[id].scopeFrom(module), id
				}
				targets[dependency] = t
			}
			if t.scope != nil && t.id != group.resource {
				visit(group, t.scope, t.id)
			}
		}
	}
}

// scopeFrom returns nil where a dependency reaches no destroyed instance.
func (r *resource) scopeFrom(module addr.ModuleInstance) *node {
	if reach(module, r.address).local {
		return r.local[module]
	}
	return r.all
}
