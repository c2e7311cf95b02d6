package refactor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/destroy"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/digraph"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

func init() { register(40, checker.cycles) }

// merged is the graph that Terraform orders destroys by: for each resource, what
// it depends on in state and in the code. A nil edge is known to state alone.
type merged map[addr.Resource]map[addr.Resource]*config.Dependency

// cycles looks for what makes a plan stop with "Error: Cycle". A plan that
// succeeded has none.
func (c checker) cycles() {
	if c.Planned() {
		return
	}
	graph, found := c.cyclicPart(), len(c.Out.Findings)
	refusedByTerraform := slices.ContainsFunc(c.Diagnostics, func(d evidence.Diagnostic) bool { return strings.HasPrefix(d.Summary, "Cycle") })
	for _, cycle := range graph.shortestCycles() {
		if graph[cycle[0]] != nil {
			c.reportCycle(graph, cycle, refusedByTerraform)
			graph.dropAround(cycle[0])
		}
	}
	c.createBeforeDestroyCycles(refusedByTerraform)
	if len(c.Out.Findings) == found && len(c.RefusedCycle()) > 0 {
		destroy.ReportRefusedCycle(c.Context)
	}
}

// cyclicPart returns the merged graph of the resources that may lie on a cycle.
func (c checker) cyclicPart() merged {
	graph := merged{}
	link := func(from, to addr.Resource, edge *config.Dependency) {
		if graph[from] == nil {
			graph[from] = map[addr.Resource]*config.Dependency{}
		}
		if graph[from][to] == nil && from != to {
			graph[from][to] = edge
		}
	}
	configured, recorded := c.configuredVertices(), c.recordedVertices()
	isRecorded := map[*state.Object]bool{}
	for _, vertex := range recorded {
		isRecorded[vertex] = true
	}
	for _, step := range order.Destroy(slices.Concat(configured, recorded)) {
		if !step.Cyclic {
			continue
		}
		from := step.Object.Address.Resource()
		for _, dependency := range c.waitsOf(from) {
			link(from, dependency.On, &dependency)
		}
		if isRecorded[step.Object] {
			for _, to := range step.Object.Dependencies {
				link(from, *to, nil)
			}
		}
	}
	return graph
}

// configuredVertices has one for each block and each module call. All in a module depends on its call.
func (c checker) configuredVertices() (vertices []*state.Object) {
	add := func(resource addr.Resource, edges []config.Dependency) {
		vertex := &state.Object{Address: config.Unkeyed(resource)}
		for _, edge := range edges {
			vertex.Dependencies = append(vertex.Dependencies, &c.Code.Resource(edge.On).Address)
		}
		if call := c.Code.Module(resource.Module).Call; call != nil {
			vertex.Dependencies = append(vertex.Dependencies, new(call.StandIn()))
		}
		vertices = append(vertices, vertex)
	}
	for _, block := range c.Code.Resources() {
		add(block.Address, c.Code.OwnDependencies(block))
	}
	for _, module := range c.Code.Modules() {
		if module.Call != nil {
			add(module.Call.StandIn(), c.Code.CallDependencies(module.Call))
		}
	}
	return vertices
}

// recordedVertices has few, as the instances of a resource mostly record the same, and one then serves them all.
func (c checker) recordedVertices() (vertices []*state.Object) {
	latest := map[addr.Resource][]*addr.Resource{}
	for _, ch := range c.Changes().All {
		resource := ch.Address.Resource()
		if ch.Object == nil || ch.Action == planjson.Forget || config.IsCall(resource) {
			continue
		}
		if recorded, seen := latest[resource]; !seen || !slices.Equal(recorded, ch.Object.Dependencies) {
			latest[resource] = ch.Object.Dependencies
			vertices = append(vertices, &state.Object{Address: config.Unkeyed(resource), Dependencies: ch.Object.Dependencies})
		}
	}
	return vertices
}

// waitsOf returns the dependencies that hold for all of a resource. A module that is not on disk
// has many objects, so an argument of its call may well be built from one of its outputs.
func (c checker) waitsOf(resource addr.Resource) []config.Dependency {
	if !config.IsCall(resource) {
		return c.Dependencies(resource)
	}
	return slices.DeleteFunc(slices.Clone(c.Dependencies(resource)), func(d config.Dependency) bool { return d.Via != config.DependsOnArg })
}

// shortestCycles returns the resources of one cycle in each tangle, in order.
func (g merged) shortestCycles() (cycles [][]addr.Resource) {
	resources := slices.SortedFunc(maps.Keys(g), addr.Resource.Compare)
	numbered := make(digraph.Graph, len(resources))
	for from, resource := range resources {
		for next := range g[resource] {
			if to, found := slices.BinarySearchFunc(resources, next, addr.Resource.Compare); found {
				numbered[from] = append(numbered[from], int32(to))
			}
		}
		slices.Sort(numbered[from])
	}
	for _, nodes := range numbered.ShortestCycles() {
		cycle := make([]addr.Resource, len(nodes))
		for i, node := range nodes {
			cycle[i] = resources[node]
		}
		cycles = append(cycles, cycle)
	}
	return cycles
}

// dropAround removes all that a resource leads to, so that one tangle is one finding.
func (g merged) dropAround(resource addr.Resource) {
	edges := g[resource]
	delete(g, resource)
	for next := range edges {
		g.dropAround(next)
	}
}

func (c checker) reportCycle(graph merged, cycle []addr.Resource, refusedByTerraform bool) {
	var at config.Pos
	var edges []string
	allConfigured, allGo := true, true
	for i, from := range cycle {
		to := cycle[(i+1)%len(cycle)]
		origin := "recorded in state"
		if edge := graph[from][to]; edge != nil {
			origin, at = viaWords[edge.Via]+" at "+edge.Pos.String(), cmp.Or(at, edge.Pos)
		} else {
			allConfigured = false
		}
		allGo = allGo && slices.ContainsFunc(c.Changes().Instances(from), func(ch *facts.Change) bool { return ch.Action.Destroys() })
		edges = append(edges, fmt.Sprintf("%s depends on %s (%s)", from, to, origin))
	}
	consequence := "Terraform merges these, finds no order, and stops with \"Error: Cycle\"."
	certain := refusedByTerraform || allConfigured || allGo
	if !certain {
		consequence = "If the apply replaces all of them, which only a plan can tell, Terraform stops with \"Error: Cycle\"."
	}
	finding := c.Report(destroy.Cycle, cycle[0].String(), at, "%s. %s", strings.Join(edges, "; "), consequence)
	finding.Related = report.Texts(cycle[1:])
	if !certain {
		finding.Severity = report.Warning
	}
	if allConfigured {
		finding.Fix = "Take one of these dependencies out of the code."
	}
}

var viaWords = map[config.Via]string{config.Reference: "a reference", config.DependsOnArg: "depends_on", config.ReplaceTrigger: "replace_triggered_by"}
