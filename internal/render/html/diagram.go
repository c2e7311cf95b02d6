package html

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// The measures of a diagram, in its own pixels.
const (
	diagramWidth = 1080
	boxLeft      = 110
	boxWidth     = 680
	boxHeight    = 28
	boxGap       = 6
	bandPadding  = 7
	letterWidth  = 8
	widestLane   = 22
	// port keeps the lines that leave a box apart from the one that enters it.
	port = 6
)

// diagram draws a destroy graph with one box to a line, so that no name is
// crowded and no edge passes behind a box. Edges run in lanes at the side.
type diagram struct {
	Width, Height int
	Bands         []stripe
	Boxes         []box
	Wires         []wire
	// Folded is set where a box stands for several resources. OfStacks is set where they are stacks.
	Folded, OfStacks bool
}

type stripe struct {
	Title     string
	Y, Height int
}

type box struct {
	// Name is the full name, and Label is as much of it as fits in the box.
	Name, Label, Facts, Class string
	X, Y, Width, Height       int
}

// wire draws all the edges that lead to one box, in one shared lane.
type wire struct {
	Path, Head, Title string
	Cyclic            bool
}

func newDiagram(graph report.Graph) *diagram {
	return (&diagram{}).draw(graph, byModule...)
}

// newStackDiagram draws stacks as nodes, and folds them by folder.
func newStackDiagram(order *report.StackOrder) *diagram {
	graph := report.Graph{Edges: order.Edges}
	for _, s := range order.Stacks {
		graph.Nodes = append(graph.Nodes, report.Node{Address: s.Name, Wave: s.Wave, Cyclic: s.Cyclic})
	}
	above := func(levels int) grouping {
		return func(node report.Node) string { return path.Join(node.Address, strings.Repeat("../", levels), "*") }
	}
	return (&diagram{OfStacks: true}).draw(graph, above(1), above(2))
}

func (d *diagram) draw(graph report.Graph, groupings ...grouping) *diagram {
	if len(graph.Nodes) == 0 {
		return nil
	}
	d.Width = diagramWidth
	places := map[string]int{}
	for _, b := range fold(graph.Nodes, groupings) {
		height := 2*bandPadding + len(b.clusters)*(boxHeight+boxGap) - boxGap
		d.Bands = append(d.Bands, stripe{b.title, d.Height, height})
		for i, resources := range b.clusters {
			for _, node := range resources.nodes {
				places[node.Address] = len(d.Boxes)
			}
			d.Boxes = append(d.Boxes, d.newBox(resources, d.Height+bandPadding+i*(boxHeight+boxGap)))
		}
		d.Height += height
	}
	d.Folded = len(d.Boxes) < len(graph.Nodes)
	d.connect(graph.Edges, places)
	return d
}

func (d *diagram) newBox(b cluster, y int) box {
	var sum report.Node
	for _, node := range b.nodes {
		sum.Destroyed, sum.Replaced, sum.Staying = sum.Destroyed+node.Destroyed, sum.Replaced+node.Replaced, sum.Staying+node.Staying
	}
	facts := text.Outcomes(sum)
	if len(b.nodes) > 1 && d.OfStacks {
		facts = report.Count(len(b.nodes), "stack")
	} else if len(b.nodes) > 1 {
		facts = report.Count(len(b.nodes), "resource") + ": " + facts
	}
	class := "staying"
	if sum.Destroyed > 0 {
		class = "destroyed"
	} else if sum.Replaced > 0 {
		class = "replaced"
	}
	name := text.Visible(b.name)
	label := name
	// The start of a long address is cut, since neighbours differ at the end.
	if over := runewidth.StringWidth(name) - (boxWidth/letterWidth - len(facts) - 3); over > 0 {
		label = runewidth.TruncateLeft(name, over+1, "…")
	}
	return box{name, label, facts, class, boxLeft, y, boxWidth, boxHeight}
}

// route is the boxes that have an edge to one box, and the lane that they take.
type route struct {
	to, lane    int
	from        []int
	top, bottom int
	cyclic      bool
}

func (d *diagram) connect(edges []report.Edge, places map[string]int) {
	routes := make([]route, len(d.Boxes))
	for i := range routes {
		routes[i] = route{to: i, top: i, bottom: i}
	}
	for _, edge := range edges {
		from, known := places[edge.From]
		to, alsoKnown := places[edge.To]
		r := &routes[to]
		if known && alsoKnown && from != to && !slices.Contains(r.from, from) {
			r.from, r.top, r.bottom, r.cyclic = append(r.from, from), min(r.top, from), max(r.bottom, from), r.cyclic || edge.Cyclic
		}
	}
	routes = slices.DeleteFunc(routes, func(r route) bool { return len(r.from) == 0 })
	spacing := min(widestLane, (diagramWidth-boxLeft-boxWidth-2*widestLane)/max(1, assignLanes(routes)))
	for _, r := range routes {
		d.Wires = append(d.Wires, d.wire(r, boxLeft+boxWidth+widestLane+r.lane*spacing))
	}
}

// assignLanes gives the short routes the inner lanes, and returns how many there are.
func assignLanes(routes []route) (lanes int) {
	slices.SortStableFunc(routes, func(a, b route) int { return (a.bottom - a.top) - (b.bottom - b.top) })
	for i := range routes {
		r := &routes[i]
		for slices.ContainsFunc(routes[:i], func(other route) bool {
			return other.lane == r.lane && other.top <= r.bottom && r.top <= other.bottom
		}) {
			r.lane++
		}
		lanes = max(lanes, r.lane+1)
	}
	return lanes
}

// wire rounds each turn, so that a line that joins a lane looks different from one that crosses it.
func (d *diagram) wire(r route, lane int) wire {
	const edge, turn = boxLeft + boxWidth, 7
	end := d.Boxes[r.to].Y + boxHeight/2 - port
	var path strings.Builder
	var names []string
	for _, from := range r.from {
		start, bend := d.Boxes[from].Y+boxHeight/2+port, turn
		if start > end {
			bend = -turn
		}
		fmt.Fprintf(&path, "M%d %dH%dq%d 0 %d %dV%dq0 %d %d %dH%d", edge, start, lane-turn, turn, turn, bend, end-bend, bend, -turn, bend, edge+turn)
		names = append(names, d.Boxes[from].Name)
	}
	return wire{
		Path: path.String(), Head: fmt.Sprintf("M%d %dl8 -4v8z", edge+1, end), Cyclic: r.cyclic,
		Title: d.Boxes[r.to].Name + " is needed by " + strings.Join(names, ", "),
	}
}
