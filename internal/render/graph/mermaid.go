package graph

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Mermaid writes the order of some stacks, if any, and their graphs as one flowchart. Of each it draws
// the first limit nodes, or all for 0, and says how many it left out. The text
// has no backtick, so it is safe inside a Markdown fence.
func Mermaid(w io.Writer, order *report.StackOrder, stacks []*report.Stack, limit int) error {
	p := draw(order, stacks, limit)
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	for _, g := range p.groups {
		mermaidGroup(&b, g, "  ")
	}
	for _, a := range p.arrows {
		fmt.Fprintf(&b, "  %s %s %s\n", a.from, mermaidArrow(a), a.to)
	}
	for _, l := range []style{destroyed, replaced, cyclic, staying} {
		fmt.Fprintf(&b, "  classDef %s fill:%s,stroke:%s,color:#000\n", l.name, l.fill, l.stroke)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func mermaidGroup(b *strings.Builder, g *group, indent string) {
	fmt.Fprintf(b, "%ssubgraph %s[%s]\n", indent, g.id, mermaidLabel(g.title))
	for _, box := range g.boxes {
		fmt.Fprintf(b, "%s  %s[%s]:::%s\n", indent, box.id, mermaidLabel(box.lines...), box.style.name)
	}
	for _, inner := range g.groups {
		mermaidGroup(b, inner, indent+"  ")
	}
	b.WriteString(indent + "end\n")
}

func mermaidArrow(a arrow) string {
	switch {
	case a.cyclic:
		return "==>|" + mermaidLabel(a.label) + "|"
	case a.dashed:
		return "-.->"
	case a.label != "":
		return "-->|" + mermaidLabel(a.label) + "|"
	default:
		return "-->"
	}
}

func mermaidLabel(lines ...string) string { return quoted(mermaidEscape, "<br>", lines...) }

// mermaidEscape lets through only what is known to be plain, as a label may be
// read as HTML, Markdown, mathematics, an icon or a directive.
func mermaidEscape(line string) string {
	var b strings.Builder
	runes := []rune(line)
	isWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		switch {
		case r == ' ' && strings.HasSuffix(b.String(), "direction"):
			b.WriteString("#32;") // "direction LR" is a statement wherever it stands
		case isWord(i), strings.ContainsRune(" .,/-", r), r == '_' && isWord(i-1) && isWord(i+1):
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
