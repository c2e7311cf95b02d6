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
	for cycle := graph.shortestCycle(); cycle != nil; cycle = graph.shortestCycle() {
		c.reportCycle(graph, cycle, refusedByTerraform)
		graph.dropAround(cycle[0])
	}
	c.createBeforeDestroyCycles(refusedByTerraform)
	if len(c.Out.Findings) == found && len(c.RefusedCycle()) > 0 {
		destroy.ReportRefusedCycle(c.Context)
	}
}

// cyclicPart returns the merged graph of the resources that lie on a cycle.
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
	var vertices []*state.Object
	vertex := func(resource addr.Resource, dependencies []*addr.Resource) {
		vertices = append(vertices, &state.Object{Address: config.Unkeyed(resource), Dependencies: dependencies})
	}
	for _, block := range c.Code.Resources() {
		var dependencies []*addr.Resource
		for _, dependency := range c.waitsOf(block.Address) {
			dependencies = append(dependencies, &dependency.On)
		}
		vertex(block.Address, dependencies)
	}
	// The instances of a resource mostly record the same, and one vertex then serves them all.
	latest := map[addr.Resource][]*addr.Resource{}
	for _, ch := range c.Changes().All {
		resource := ch.Address.Resource()
		if ch.Object == nil || ch.Action == planjson.Forget || config.IsCall(resource) {
			continue
		}
		if recorded, seen := latest[resource]; !seen || !slices.Equal(recorded, ch.Object.Dependencies) {
			latest[resource] = ch.Object.Dependencies
			vertex(resource, ch.Object.Dependencies)
		}
	}
	for _, step := range order.Destroy(vertices) {
		if !step.Cyclic {
			continue
		}
		from := step.Object.Address.Resource()
		for _, dependency := range c.waitsOf(from) {
			link(from, dependency.On, &dependency)
		}
		for _, to := range step.Object.Dependencies {
			link(from, *to, nil)
		}
	}
	return graph
}

// waitsOf returns the dependencies that hold for all of a resource. A module that is not on disk
// has many objects, so an argument of its call may well be built from one of its outputs.
func (c checker) waitsOf(resource addr.Resource) []config.Dependency {
	if !config.IsCall(resource) {
		return c.Dependencies(resource)
	}
	return slices.DeleteFunc(slices.Clone(c.Dependencies(resource)), func(d config.Dependency) bool { return d.Via != config.DependsOnArg })
}

// shortestCycle searches breadth first from each resource, and returns the
// resources of the shortest cycle in order.
func (g merged) shortestCycle() (shortest []addr.Resource) {
	for _, start := range slices.SortedFunc(maps.Keys(g), addr.Resource.Compare) {
		if cycle := g.cycleThrough(start); cycle != nil && (shortest == nil || len(cycle) < len(shortest)) {
			shortest = cycle
		}
		if len(shortest) == 2 {
			break
		}
	}
	return shortest
}

func (g merged) cycleThrough(start addr.Resource) []addr.Resource {
	cameFrom := map[addr.Resource]addr.Resource{start: start}
	for queue := []addr.Resource{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if _, closes := g[at][start]; closes {
			cycle := []addr.Resource{at}
			for at != start {
				at = cameFrom[at]
				cycle = append(cycle, at)
			}
			slices.Reverse(cycle)
			return cycle
		}
		for _, next := range slices.SortedFunc(maps.Keys(g[at]), addr.Resource.Compare) {
			if _, seen := cameFrom[next]; !seen && g[next] != nil {
				cameFrom[next], queue = at, append(queue, next)
			}
		}
	}
	return nil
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
