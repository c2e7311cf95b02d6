// Package graph draws the destroy graphs of a report as DOT and as Mermaid.
package graph

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// picture is what both formats draw. Its ids are its own, so that users' text
// stands only in labels.
type picture struct {
	groups []*group
	arrows []arrow
	ids    int
}

// group is a stack or a module.
type group struct {
	id, title string
	boxes     []box
	groups    []*group
}

type box struct {
	id    string
	lines []string
	style style
}

type arrow struct {
	from, to, label string
	cyclic, dashed  bool
}

// style is a way to mark a box. Its label says the same in words.
type style struct{ name, fill, stroke string }

var (
	destroyed = style{"destroyed", "#fde0dd", "#b3261e"}
	replaced  = style{"replaced", "#fff1c2", "#8a6100"}
	cyclic    = style{"cyclic", "#f0dcff", "#7a1fc2"}
	staying   = style{"staying", "#ffffff", "#57606a"}
)

// draw lays out the stacks, with at most limit nodes of each, or all for 0.
func draw(order *report.StackOrder, stacks []*report.Stack, limit int) *picture {
	p := &picture{}
	if order != nil {
		p.addOrder(order)
	}
	for _, stack := range stacks {
		if order != nil && stack.Complete && len(stack.NotChecked) == 0 && (stack.Destroy == nil || len(stack.Destroy.Graph.Nodes) == 0) {
			continue // its box in the order is all that there is to draw
		}
		top := &group{id: p.newID("g"), title: stack.Name}
		if stack.Workspace != "" && stack.Workspace != "default" {
			top.title += ", workspace " + stack.Workspace
		}
		p.groups = append(p.groups, top)
		var remarks []string
		if stack.Destroy != nil {
			remarks = p.add(top, stack.Destroy, limit)
		}
		if !stack.Complete {
			remarks = append(remarks, stack.Verdict)
		} else if len(stack.NotChecked) > 0 {
			remarks = append(remarks, report.Count(len(stack.NotChecked), "thing")+" not checked")
		}
		if len(remarks) > 0 {
			top.boxes = append(top.boxes, box{p.newID("n"), remarks, staying})
		}
	}
	return p
}

func (p *picture) addOrder(order *report.StackOrder) {
	top, ids := &group{id: p.newID("g"), title: "Order of stacks"}, map[string]string{}
	p.groups = append(p.groups, top)
	for _, s := range order.Stacks {
		b := box{p.newID("n"), []string{s.Name, text.PlaceInOrder(s)}, staying}
		if s.Cyclic {
			b.style = cyclic
		}
		top.boxes, ids[s.Name] = append(top.boxes, b), b.id
	}
	for _, edge := range order.Edges {
		a := arrow{from: ids[edge.From], to: ids[edge.To], cyclic: edge.Cyclic}
		if edge.Cyclic {
			a.label = "cycle"
		}
		p.arrows = append(p.arrows, a)
	}
}

func (p *picture) newID(prefix string) string {
	p.ids++
	return fmt.Sprint(prefix, p.ids)
}

// add draws one graph, and returns what the drawing does not show.
func (p *picture) add(top *group, d *report.Destroy, limit int) (remarks []string) {
	nodes := d.Graph.Nodes
	switch {
	case len(nodes) == 0 && d.Why != nil:
		remarks = []string{"no chain between " + d.Why.Between[0] + " and " + d.Why.Between[1]}
	case len(nodes) == 0:
		remarks = []string{text.DestroyHeadline(d)}
	case limit > 0 && len(nodes) > limit:
		nodes, remarks = nodes[:limit], []string{report.Count(len(nodes)-limit, "more resource") + " not drawn"}
	}
	modules, boxes := map[string]*group{"": top}, map[string]box{}
	for _, node := range nodes {
		boxes[node.Address] = box{p.newID("n"), label(node), styleOf(node)}
		module := p.module(modules, node.Module)
		module.boxes = append(module.boxes, boxes[node.Address])
	}
	for _, edge := range d.Graph.Edges {
		if from, to := boxes[edge.From], boxes[edge.To]; from.id != "" && to.id != "" {
			a := arrow{from.id, to.id, edge.Via.Words(), edge.Cyclic, from.style == staying && d.Why == nil}
			if edge.Cyclic {
				a.label = "cycle"
			}
			p.arrows = append(p.arrows, a)
		}
	}
	return remarks
}

// module returns the group of a module, inside that of its parent.
func (p *picture) module(modules map[string]*group, address string) *group {
	if modules[address] == nil {
		steps := strings.Split(address, ".") // "module" and a name, for each call
		parent := p.module(modules, strings.Join(steps[:max(0, len(steps)-2)], "."))
		modules[address] = &group{id: p.newID("g"), title: address}
		parent.groups = append(parent.groups, modules[address])
	}
	return modules[address]
}

func styleOf(node report.Node) style {
	switch {
	case node.Cyclic:
		return cyclic
	case node.Destroyed > 0:
		return destroyed
	case node.Replaced > 0:
		return replaced
	default:
		return staying
	}
}

func label(node report.Node) []string {
	place := ""
	if node.Cyclic {
		place = "in a cycle"
	} else if node.Wave > 0 {
		place = fmt.Sprint("wave ", node.Wave)
	}
	lines := []string{strings.TrimPrefix(cmp.Or(node.Instance, node.Address), node.Module+".")}
	if facts := text.Join(", ", text.Outcomes(node), place); facts != "" {
		lines = append(lines, facts)
	}
	return lines
}

// quoted makes one label of some lines, with a format's escapes and line break.
func quoted(escape func(string) string, lineBreak string, lines ...string) string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = escape(text.Visible(line))
	}
	return `"` + strings.Join(safe, lineBreak) + `"`
}
