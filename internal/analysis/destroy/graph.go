package destroy

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/digraph"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

// resourceIndex numbers resources, to make them the nodes of a graph.
type resourceIndex struct {
	ids       map[addr.Resource]int32
	resources []addr.Resource
}

func (x *resourceIndex) add(resource addr.Resource) int32 {
	id, ok := x.ids[resource]
	if !ok {
		if x.ids == nil {
			x.ids = map[addr.Resource]int32{}
		}
		id = int32(len(x.resources))
		x.ids[resource], x.resources = id, append(x.resources, resource)
	}
	return id
}

// recorded returns the dependencies of some objects on the resources of the
// index, which must hold the objects' own.
func (x *resourceIndex) recorded(objects []*state.Object) digraph.Graph {
	g := make(digraph.Graph, len(x.resources))
	latest := make([][]*addr.Resource, len(g))
	// Dependencies are interned, and a pointer hashes faster than an address.
	byPointer := map[*addr.Resource]int32{}
	for _, object := range objects {
		from := x.ids[object.Address.Resource()]
		if slices.Equal(latest[from], object.Dependencies) {
			continue
		}
		latest[from], g[from] = object.Dependencies, slices.Grow(g[from], len(object.Dependencies))
		for _, dependency := range object.Dependencies {
			to, known := byPointer[dependency]
			if !known {
				to, known = x.ids[*dependency]
				if !known {
					continue
				}
				byPointer[dependency] = to
			}
			g[from] = append(g[from], to)
		}
	}
	return g
}

// destroyGraph joins resources and not instances, as state does, and so stays
// as small as what state records.
func destroyGraph(outcome *facts.Outcome, steps []order.Step, dependents []order.Dependent) report.Graph {
	var index resourceIndex
	var objects []*state.Object
	nodes := []report.Node{}
	nodeOf := func(object *state.Object) *report.Node {
		objects = append(objects, object)
		id := index.add(object.Address.Resource())
		if int(id) < len(nodes) {
			nodes[id].Instance = ""
			return &nodes[id]
		}
		node := newNode(object.Address.Resource())
		if instance := object.Address.String(); instance != node.Address {
			node.Instance = instance
		}
		nodes = append(nodes, node)
		return &nodes[id]
	}
	for _, step := range steps {
		node := nodeOf(step.Object)
		node.Wave, node.Cyclic = step.Wave, node.Cyclic || step.Cyclic
		if outcome.Reasons[step.Object] == report.Replaced {
			node.Replaced++
		} else {
			node.Destroyed++
		}
	}
	for _, dependent := range dependents {
		nodeOf(dependent.Object).Staying++
	}
	edges := edgesOf(index.recorded(objects).Reduced(), nodes)
	slices.SortStableFunc(nodes, func(a, b report.Node) int { return cmp.Compare(interest(b), interest(a)) })
	return report.Graph{Nodes: nodes, Edges: edges}
}

func newNode(resource addr.Resource) report.Node {
	return report.Node{Address: resource.String(), Module: resource.Module.String()}
}

func interest(node report.Node) int {
	if node.Cyclic {
		return 1
	}
	return 0
}

func edgesOf(g digraph.Graph, nodes []report.Node) []report.Edge {
	edges := []report.Edge{}
	for id, from := range nodes {
		for _, next := range g[id] {
			// The objects of one cycle share a wave, and no others with an edge do.
			to := nodes[next]
			edges = append(edges, report.Edge{From: from.Address, To: to.Address, Cyclic: from.Cyclic && to.Cyclic && from.Wave == to.Wave})
		}
	}
	return edges
}

// longestChain walks back from the last wave, and looks at each wave once.
func longestChain(steps []order.Step) []string {
	if len(steps) == 0 || slices.ContainsFunc(steps, func(step order.Step) bool { return step.Cyclic }) {
		return []string{}
	}
	waves := make([][]*state.Object, steps[len(steps)-1].Wave)
	for _, step := range steps {
		waves[step.Wave-1] = append(waves[step.Wave-1], step.Object)
	}
	chain := make([]string, len(waves))
	var later *state.Object
	for i, wave := range slices.Backward(waves) {
		link := wave[0]
		if later != nil {
			others := slices.DeleteFunc(wave, func(o *state.Object) bool { return o.Address.Resource() == later.Address.Resource() })
			link = order.Dependents(others, []*state.Object{later})[0].Object
		}
		chain[i], later = link.Address.String(), link
	}
	return chain
}
