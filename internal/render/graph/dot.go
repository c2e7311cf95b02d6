package graph

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// DOT writes the order of some stacks, if any, and their graphs as one digraph for Graphviz.
func DOT(w io.Writer, order *report.StackOrder, stacks []*report.Stack) error {
	p := draw(order, stacks, 0)
	var b strings.Builder
	b.WriteString("digraph destroy {\n  graph [fontname=Helvetica]\n  edge [fontname=Helvetica]\n  node [fontname=Helvetica, shape=box, style=filled]\n")
	for _, g := range p.groups {
		dotGroup(&b, g, "  ")
	}
	for _, a := range p.arrows {
		fmt.Fprintf(&b, "  %s -> %s%s\n", a.from, a.to, dotArrow(a))
	}
	b.WriteString("}\n")
	_, err := io.WriteString(w, b.String())
	return err
}

func dotGroup(b *strings.Builder, g *group, indent string) {
	fmt.Fprintf(b, "%ssubgraph cluster_%s {\n%[1]s  label=%[3]s\n", indent, g.id, dotLabel(g.title))
	for _, box := range g.boxes {
		fmt.Fprintf(b, "%s  %s [label=%s, fillcolor=%q, color=%q]\n", indent, box.id, dotLabel(box.lines...), box.style.fill, box.style.stroke)
	}
	for _, inner := range g.groups {
		dotGroup(b, inner, indent+"  ")
	}
	b.WriteString(indent + "}\n")
}

func dotArrow(a arrow) string {
	switch {
	case a.cyclic:
		return fmt.Sprintf(" [label=%s, color=%q, penwidth=2]", dotLabel(a.label), cyclic.stroke)
	case a.dashed:
		return " [style=dashed]"
	case a.label != "":
		return " [label=" + dotLabel(a.label) + "]"
	default:
		return ""
	}
}

// Graphviz expands HTML entities in plain labels too.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotLabel(lines ...string) string { return quoted(dotEscapes.Replace, `\n`, lines...) }
