package destroy

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/digraph"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

func init() {
	pass.Register(pass.Pass{Topic: pass.Why, Needs: evidence.Needs{State: true, Modules: true}, Run: explainDependency})
}

// explainDependency finds the chains of dependencies between two addresses.
func explainDependency(c *pass.Context) {
	ends := c.Question.Addresses
	chosen := choose(c, "dependencies", ends)
	if chosen == nil {
		return
	}
	if c.Code == nil {
		c.NotChecked("which dependencies the code has: give the stack's folder")
	}
	c.UnreadModules("dependencies")
	out := Section(&facts.Outcome{}, "why")
	out.Why = &report.Why{Between: [2]string{ends[0].String(), ends[1].String()}, Chains: [][]report.Link{}}
	c.Out.Destroy = out
	if inSiblingModules(chosen.picked[0], chosen.picked[1]) {
		c.Note("They are in different instances of one module, which Terraform never orders against each other.")
		return
	}
	w := newDependencyGraph(withoutOtherInstances(chosen.objects, ends), c.Code)
	var drawn resourceIndex
	for i, from := range ends {
		if path := w.path(from, ends[1-i]); path != nil {
			out.Why.Chains = append(out.Why.Chains, w.links(path))
			for _, id := range path {
				drawn.add(w.resources[id])
			}
		}
	}
	for _, resource := range drawn.resources {
		out.Graph.Nodes = append(out.Graph.Nodes, newNode(resource))
	}
	for _, link := range slices.Concat(out.Why.Chains...) {
		out.Graph.Edges = append(out.Graph.Edges, report.Edge{From: link.From, To: link.To, Via: link.Via})
	}
}

// inSiblingModules reports whether two lists of objects lie in one module, and
// share no instance of it.
func inSiblingModules(some, others []*state.Object) bool {
	instances, modules := map[addr.ModuleInstance]bool{}, map[addr.Module]bool{}
	for _, object := range some {
		instances[object.Address.Module] = true
	}
	for _, object := range slices.Concat(some, others) {
		modules[object.Address.Module.Module()] = true
	}
	shared := slices.ContainsFunc(others, func(o *state.Object) bool { return instances[o.Address.Module] })
	return len(some) > 0 && len(others) > 0 && len(modules) == 1 && !shared
}

// withoutOtherInstances matters because the instances of a resource can record different things.
func withoutOtherInstances(objects []*state.Object, ends []selector.Selector) []*state.Object {
	return slices.DeleteFunc(objects, func(o *state.Object) bool {
		return slices.ContainsFunc(ends, func(s selector.Selector) bool { return s.CoversResource(o.Address.Resource()) }) &&
			!slices.ContainsFunc(ends, func(s selector.Selector) bool { return s.Covers(o.Address) })
	})
}

// dependencyGraph holds the dependencies between all resources, by state and by the code.
type dependencyGraph struct {
	resourceIndex
	code                 *config.Tree
	recorded, configured digraph.Graph
	// direct has the configured edges, and the recorded ones that no chain explains.
	direct digraph.Graph
}

func newDependencyGraph(objects []*state.Object, code *config.Tree) *dependencyGraph {
	w := &dependencyGraph{code: code}
	for _, object := range objects {
		w.add(object.Address.Resource())
	}
	var blocks []*config.Resource
	if code != nil {
		blocks = code.Resources()
	}
	for _, block := range blocks {
		w.add(block.Address)
	}
	w.recorded, w.configured = w.resourceIndex.recorded(objects), make(digraph.Graph, len(w.resources))
	for _, block := range blocks {
		from := w.ids[block.Address]
		for _, edge := range code.Dependencies(block.Address) {
			w.configured[from] = append(w.configured[from], w.ids[edge.On])
		}
	}
	w.direct = union(w.configured, union(w.configured, w.recorded).Reduced())
	return w
}

func union(a, b digraph.Graph) digraph.Graph {
	both := make(digraph.Graph, len(a))
	for node := range both {
		both[node] = slices.Concat(a[node], b[node])
	}
	return both
}

// path prefers a chain that the code accounts for from end to end.
func (w *dependencyGraph) path(from, to selector.Selector) []int32 {
	starts, goals := w.covered(from), w.covered(to)
	if path := w.configured.Path(starts, goals); path != nil {
		return path
	}
	return w.direct.Path(starts, goals)
}

func (w *dependencyGraph) covered(s selector.Selector) (ids []int32) {
	for id, resource := range w.resources {
		if s.CoversResource(resource) {
			ids = append(ids, int32(id))
		}
	}
	return ids
}

func (w *dependencyGraph) links(path []int32) []report.Link {
	links := make([]report.Link, len(path)-1)
	for i := range links {
		links[i] = w.link(path[i], path[i+1])
	}
	return links
}

func (w *dependencyGraph) link(fromID, toID int32) report.Link {
	from, to := w.resources[fromID], w.resources[toID]
	link := report.Link{From: from.String(), To: to.String(), Via: report.ViaUnknown}
	if w.code == nil {
		return link
	}
	for _, edge := range w.code.Dependencies(from) {
		if edge.On == to {
			link.Via, link.Position = vias[edge.Via], report.Position(edge.Pos)
			// State records nothing for a data source, and nothing of what is ephemeral.
			link.Unrecorded = from.Mode == addr.Managed && to.Mode != addr.Ephemeral && !slices.Contains(w.recorded[fromID], toID)
			return link
		}
	}
	if w.code.Known(from.Module) && w.code.Known(to.Module) {
		link.Via = report.ViaState
	}
	if block := w.code.Resource(from); block != nil {
		link.Position = report.Position(block.Pos)
	}
	return link
}
