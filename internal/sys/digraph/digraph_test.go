package digraph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func reaches(g Graph, from, to int32) bool { return g.Path([]int32{from}, []int32{to}) != nil }

func randomGraph(r *rand.Rand, acyclic bool) Graph {
	g := make(Graph, 2+r.IntN(12))
	names := r.Perm(len(g))
	for range r.IntN(40) {
		if a, b := r.IntN(len(g)), r.IntN(len(g)); a <= b || !acyclic {
			g[names[a]] = append(g[names[a]], int32(names[b]))
		}
	}
	return g
}

func TestReducedKeepsEveryPathAndNoSpareEdge(t *testing.T) {
	for seed := range uint64(400) {
		acyclic := seed%2 == 0
		g := randomGraph(rand.New(rand.NewPCG(seed, 0)), acyclic)
		reduced := g.Reduced()
		for from := range int32(len(g)) {
			for to := range int32(len(g)) {
				if reaches(g, from, to) != reaches(reduced, from, to) {
					t.Fatalf("seed %d: %v and %v differ from %d to %d", seed, g, reduced, from, to)
				}
			}
			for i, to := range reduced[from] {
				without := slices.Clone(reduced)
				without[from] = slices.Delete(slices.Clone(reduced[from]), i, i+1)
				if from == to || acyclic && reaches(without, from, to) {
					t.Fatalf("seed %d: %v keeps the spare edge from %d to %d", seed, reduced, from, to)
				}
			}
		}
	}
}

func TestTheClosureOfALongChainIsReducedExactly(t *testing.T) {
	g := make(Graph, 2*stepsPerNode)
	for node := 1; node < len(g); node++ {
		g[node] = append(slices.Clone(g[node-1]), int32(node-1))
	}
	for node, kept := range g.Reduced()[1:] {
		if !slices.Equal(kept, []int32{int32(node)}) {
			t.Fatalf("node %d keeps %v", node+1, kept)
		}
	}
}

// cycleThrough returns a shortest cycle through a node, by way of all others.
func cycleThrough(g Graph, start int32) []int32 {
	successors := slices.DeleteFunc(slices.Clone(g[start]), func(next int32) bool { return next == start })
	if path := g.Path(successors, []int32{start}); path != nil {
		return append([]int32{start}, path[:len(path)-1]...)
	}
	return nil
}

func TestShortestCyclesAreThoseOfASearchFromEveryNode(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		g := make(Graph, 2+r.IntN(20))
		for range len(g) * 3 / 2 {
			from := r.IntN(len(g))
			g[from] = append(g[from], int32(r.IntN(len(g))))
		}
		var all, want [][]int32
		for start := range int32(len(g)) {
			if cycle := cycleThrough(g, start); cycle != nil {
				all = append(all, cycle)
			}
		}
		slices.SortStableFunc(all, func(a, b []int32) int { return len(a) - len(b) })
		for _, cycle := range all {
			if !slices.ContainsFunc(want, func(other []int32) bool {
				return slices.Contains(other, cycle[0]) || reaches(g, cycle[0], other[0]) && reaches(g, other[0], cycle[0])
			}) {
				want = append(want, cycle)
			}
		}
		if got := g.ShortestCycles(); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("seed %d: %v has %v, want %v", seed, g, got, want)
		}
	}
}

func TestPathIsShortest(t *testing.T) {
	g := Graph{{1, 3}, {2}, {4}, {4}, {0}}
	if got := g.Path([]int32{0}, []int32{4}); !slices.Equal(got, []int32{0, 3, 4}) {
		t.Errorf("got %v", got)
	}
}
