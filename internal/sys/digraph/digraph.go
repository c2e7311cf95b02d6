// Package digraph reduces and searches directed graphs of numbered nodes.
package digraph

import (
	"cmp"
	"slices"
)

// Graph lists, for each node, the nodes that its edges lead to.
type Graph [][]int32

// Reduced returns the graph without loops, repeats and edges that a longer path
// implies. What can reach what never changes, in a cycle either.
//
// An exact reduction takes more than linear time, so the search from each node
// has a budget. It is ample for the closures that state records; where it runs
// out, an implied edge stays.
func (g Graph) Reduced() Graph {
	r := reducer{Graph: g, kept: make(Graph, len(g)), rank: make([]int, len(g)), seenBy: make([]int, len(g))}
	for node := range g {
		r.visit(int32(node))
	}
	return r.kept
}

const (
	stepsPerNode = 1024
	stepsPerEdge = 8
	unfinished   = -1
)

type reducer struct {
	Graph
	kept Graph
	// rank counts nodes as they are finished, so only an edge that closes a
	// cycle leads to a higher one.
	rank     []int
	finished int
	// seenBy holds the rank of the last node whose search came by.
	seenBy []int
	// These are scratch space.
	stack, successors []int32
}

func (r *reducer) visit(node int32) {
	if r.rank[node] != 0 {
		return
	}
	r.rank[node] = unfinished
	for _, next := range r.Graph[node] {
		r.visit(next)
	}
	r.finished++
	r.rank[node], r.seenBy[node] = r.finished, r.finished
	// Of two successors, the one that may imply the other comes first.
	r.successors = append(r.successors[:0], r.Graph[node]...)
	successors := r.successors
	slices.SortFunc(successors, func(a, b int32) int { return cmp.Compare(r.rank[b], r.rank[a]) })
	budget := stepsPerNode + stepsPerEdge*len(successors)
	for i, next := range successors {
		if r.seenBy[next] == r.finished {
			continue
		}
		r.kept[node] = append(r.kept[node], next)
		if i < len(successors)-1 {
			budget = r.mark(next, budget)
		}
	}
	slices.Sort(r.kept[node])
}

// mark notes what a node leads to, and returns what is left of the budget.
func (r *reducer) mark(from int32, budget int) int {
	r.seenBy[from] = r.finished
	for r.stack = append(r.stack[:0], from); len(r.stack) > 0; {
		node := r.stack[len(r.stack)-1]
		r.stack = r.stack[:len(r.stack)-1]
		for _, next := range r.kept[node] {
			budget--
			if budget < 0 {
				return 0
			}
			if r.seenBy[next] != r.finished {
				r.seenBy[next], r.stack = r.finished, append(r.stack, next)
			}
		}
	}
	return budget
}

// Path returns a shortest path from any of some nodes to any other node among
// the goals, or nil. Of equal paths it takes the one with the earlier edges.
func (g Graph) Path(from, goals []int32) []int32 {
	isGoal := make([]bool, len(g))
	for _, node := range goals {
		isGoal[node] = true
	}
	starts := slices.DeleteFunc(slices.Clone(from), func(node int32) bool { return isGoal[node] })
	return g.pathTo(starts, func(node int32) bool { return isGoal[node] })
}

func (g Graph) pathTo(from []int32, isGoal func(int32) bool) []int32 {
	const start = -1
	previous, queue := map[int32]int32{}, slices.Clone(from)
	for _, node := range from {
		previous[node] = start
	}
	for ; len(queue) > 0 && !isGoal(queue[0]); queue = queue[1:] {
		for _, next := range g[queue[0]] {
			if _, seen := previous[next]; !seen {
				previous[next], queue = queue[0], append(queue, next)
			}
		}
	}
	if len(queue) == 0 {
		return nil
	}
	var path []int32
	for node := queue[0]; node != start; node = previous[node] {
		path = append(path, node)
	}
	slices.Reverse(path)
	return path
}

// Components returns the largest sets of nodes that all lead to each other. Each comes
// after those that it leads to.
func (g Graph) Components() (components [][]int32) {
	// Tarjan's algorithm. low is 0 before a node is visited, and past any depth after.
	low, stack := make([]int, len(g)), []int32(nil)
	var visit func(node int32)
	visit = func(node int32) {
		stack = append(stack, node)
		depth := len(stack)
		low[node] = depth
		for _, next := range g[node] {
			if low[next] == 0 {
				visit(next)
			}
			low[node] = min(low[node], low[next])
		}
		if low[node] == depth {
			components, stack = append(components, slices.Clone(stack[depth-1:])), stack[:depth-1]
			for _, member := range components[len(components)-1] {
				low[member] = len(g) + 1
			}
		}
	}
	for node := range g {
		if low[node] == 0 {
			visit(int32(node))
		}
	}
	return components
}
