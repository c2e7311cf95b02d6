package html

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfstrata/tfstrata/internal/report"
)

func TestFoldingGoesByModuleAndThenByType(t *testing.T) {
	var graph report.Graph
	for i := range 40 {
		inner, outer := fmt.Sprint("module.a.module.b.t.r", i), fmt.Sprint("subnet.r", i)
		graph.Nodes = append(graph.Nodes,
			report.Node{Address: inner, Module: "module.a.module.b", Wave: 1, Destroyed: 2}, report.Node{Address: outer, Wave: 2, Replaced: 1})
		graph.Edges = append(graph.Edges, report.Edge{From: inner, To: outer})
	}
	graph.Nodes = append(graph.Nodes, report.Node{Address: "t.loop", Cyclic: true, Destroyed: 1}, report.Node{Address: "t.kept", Staying: 1})
	d := newDiagram(graph)
	var got []string
	for i, b := range d.Boxes {
		got = append(got, d.Bands[i].Title+" | "+b.Label+" | "+b.Facts)
	}
	for _, w := range d.Wires {
		got = append(got, w.Title)
	}
	if diff := cmp.Diff([]string{
		"Stays | t.kept | staying",
		"Wave 1 | module.a.module.b | 40 resources: 80 destroyed",
		"Wave 2 | subnet.* | 40 resources: 40 replaced",
		"Cycle | t.loop | destroyed",
		"subnet.* is needed by module.a.module.b",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnyGraphFitsAndLosesNoResource(t *testing.T) {
	for _, size := range []int{1, mostBoxes, mostBoxes + 1, 2000} {
		for _, waves := range []int{1, 5, mostBands + 1, 2000} {
			nodes := make([]report.Node, size)
			for i := range nodes {
				nodes[i] = report.Node{Address: fmt.Sprintf("t%d.r", i), Wave: 1 + i%waves}
			}
			boxes, drawn := 0, 0
			for _, b := range fold(nodes, byModule) {
				for _, resources := range b.clusters {
					boxes, drawn = boxes+1, drawn+len(resources.nodes)
				}
			}
			if boxes > mostBoxes || drawn != size || size <= mostBoxes && boxes != size {
				t.Errorf("%d resources in %d waves: %d in %d boxes", size, waves, drawn, boxes)
			}
		}
	}
}
