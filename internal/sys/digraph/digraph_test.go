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

func TestPathIsShortest(t *testing.T) {
	g := Graph{{1, 3}, {2}, {4}, {4}, {0}}
	if got := g.Path([]int32{0}, []int32{4}); !slices.Equal(got, []int32{0, 3, 4}) {
		t.Errorf("got %v", got)
	}
}
