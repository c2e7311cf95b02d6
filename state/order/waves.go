package order

import "slices"

// assignWaves finds the strongly connected components with Tarjan's algorithm,
// which finishes each after all that it waits for. It keeps its own stack, as
// a chain can be as long as the state.
func (g *graph) assignWaves() {
	var visits int
	var open, path []*node
	enter := func(n *node) {
		visits++
		n.visit, n.low, n.onStack = visits, visits, true
		open, path = append(open, n), append(path, n)
	}
	for _, root := range g.groups {
		if root.visit == 0 {
			enter(root)
		}
		for len(path) > 0 {
			n := path[len(path)-1]
			if unvisited := n.advance(); unvisited != nil {
				enter(unvisited)
				continue
			}
			path = path[:len(path)-1]
			if n.low == n.visit {
				open = settle(open, n)
			}
		}
	}
}

// advance moves past the edges of n that lead to visited nodes, and returns
// the first node that is not, or nil.
func (n *node) advance() *node {
	for ; n.next < len(n.waitsFor); n.next++ {
		other := n.waitsFor[n.next]
		if other.visit == 0 {
			return other
		}
		if other.onStack {
			n.low = min(n.low, other.low)
		}
	}
	return nil
}

// settle takes the component that starts at root off the stack and gives it its
// wave. A scope takes no time of its own.
func settle(open []*node, root *node) []*node {
	start := len(open) - 1
	for open[start] != root {
		start--
	}
	component := open[start:]
	wave := 0
	for _, n := range component {
		for _, other := range n.waitsFor {
			wave = max(wave, other.wave)
		}
	}
	if slices.ContainsFunc(component, func(n *node) bool { return len(n.objects) > 0 }) {
		wave++
	}
	for _, n := range component {
		n.wave, n.cyclic, n.onStack = wave, len(component) > 1, false
	}
	return open[:start]
}
