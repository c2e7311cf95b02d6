package digraph

import (
	"cmp"
	"slices"
)

// ShortestCycles returns a shortest cycle of each component that has one, the shorter ones first. A loop
// does not count. Each begins with its lowest node, and of equal ones that with the lowest such node wins.
func (g Graph) ShortestCycles() (cycles [][]int32) {
	for _, members := range g.Components() {
		if len(members) == 1 {
			continue
		}
		slices.Sort(members)
		cycle := g.among(members).shortestCycle()
		for i, node := range cycle {
			cycle[i] = members[node]
		}
		cycles = append(cycles, cycle)
	}
	slices.SortFunc(cycles, func(a, b []int32) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a[0], b[0])) })
	return cycles
}

// among returns the edges between some sorted nodes, without loops. Each is numbered by its place in the list.
func (g Graph) among(members []int32) Graph {
	part := make(Graph, len(members))
	for from, member := range members {
		for _, next := range g[member] {
			if to, found := slices.BinarySearch(members, next); found && to != from {
				part[from] = append(part[from], int32(to))
			}
		}
	}
	return part
}

// shortestCycle searches from each node, and then empties it, as no cycle through it is left to find.
// The same goes for all that only it led to, so a long ring takes one search.
func (g Graph) shortestCycle() (shortest []int32) {
	incoming := make([]int, len(g))
	for _, next := range slices.Concat(g...) {
		incoming[next]++
	}
	var remove func(node int32)
	remove = func(node int32) {
		edges := g[node]
		g[node] = nil
		for _, next := range edges {
			if incoming[next]--; incoming[next] == 0 {
				remove(next)
			}
		}
	}
	for start := int32(0); int(start) < len(g) && len(shortest) != 2; start++ {
		if len(g[start]) == 0 {
			continue
		}
		if path := g.pathTo(g[start], func(node int32) bool { return node == start }); path != nil && (shortest == nil || len(path) < len(shortest)) {
			shortest = append([]int32{start}, path[:len(path)-1]...)
		}
		remove(start)
	}
	return shortest
}
