package markdown

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// rank says how much a part matters. The highest numbers are left out first.
type rank int

const (
	vital    rank = iota // the verdict, and the stacks that fare worst
	failure              // what kept the run from finishing
	severe               // findings that are errors
	urgent               // warnings, and the evidence for them
	overview             // headlines and graphs
	minor                // findings that ask for nothing
	background
	// wrapper is for a part that is shown only for the sake of something inside.
	wrapper
)

// part is a piece of the page that is kept or left out whole. Whatever it opens
// it also closes, so that no choice of parts can break the Markdown.
type part struct {
	opening, closing string
	rank             rank
	// order is its place among its siblings.
	order    int
	parent   *part
	children []*part
	kept     bool
}

func (p *part) add(r rank, opening, closing string) *part {
	child := &part{opening: opening, closing: closing, rank: r, order: len(p.children), parent: p}
	p.children = append(p.children, child)
	return child
}

func (p *part) paragraph(r rank, markdown string) { p.add(r, markdown+"\n\n", "") }

// list starts a list, under a title if there is one.
func (p *part) list(title string) *part {
	if title != "" {
		title = "**" + title + "**\n\n"
	}
	return p.add(wrapper, title, "\n")
}

func (p *part) item(r rank, markdown string) { p.add(r, "- "+markdown+"\n", "") }

// sentences adds a list of plain texts.
func (p *part) sentences(r rank, title string, texts []string) {
	list := p.list(title)
	for _, s := range texts {
		list.item(r, prose(s))
	}
}

func (p *part) table(titles ...string) *part {
	return p.add(wrapper, tableRow(titles...)+strings.Repeat("|---", len(titles))+"|\n", "\n")
}

func (p *part) row(r rank, cells ...string) { p.add(r, tableRow(cells...), "") }

// fold starts a details element, whose summary is HTML already.
func (p *part) fold(r rank, summary string, unfolded bool) *part {
	tag := "<details>"
	if unfolded {
		tag = "<details open>"
	}
	return p.add(r, tag+"<summary>"+summary+"</summary>\n\n", "</details>\n\n")
}

func more(n int) string { return fmt.Sprintf("_… and %d more_", n) }

// all returns the parts within p that can be chosen, in the order of the page.
func (p *part) all() (parts []*part) {
	for _, child := range p.children {
		if child.rank != wrapper {
			parts = append(parts, child)
		}
		parts = append(parts, child.all()...)
	}
	return parts
}

// cost is the number of bytes that keeping p adds, those around it included.
func (p *part) cost() (bytes int) {
	for ; p != nil && !p.kept; p = p.parent {
		if bytes += len(p.opening) + len(p.closing); len(p.children) > 0 {
			bytes += len(more(math.MaxInt32)) + len("\n\n\n")
		}
	}
	return bytes
}

// keep chooses the parts that matter most. Within a rank the lists take turns,
// so that a long one does not crowd out the others.
func (p *part) keep(room int) {
	parts, oversize := p.all(), room/4
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Or(cmp.Compare(a.rank, b.rank), a.order-b.order) })
	for _, next := range parts {
		switch cost := next.cost(); {
		case cost <= room:
			for room -= cost; next != nil; next = next.parent {
				next.kept = true
			}
		case cost < oversize: // one huge fix must not take all that follows with it
			return
		}
	}
}

// leftOut counts the rows, items, paragraphs and graphs that are not kept.
func (p *part) leftOut() (n int) {
	for _, child := range p.children {
		n += child.leftOut()
	}
	if !p.kept && p.rank != wrapper {
		return max(n, 1)
	}
	return n
}

func (p *part) write(b *strings.Builder) {
	b.WriteString(p.opening)
	missing := 0
	for _, child := range p.children {
		if child.kept {
			child.write(b)
		} else {
			missing += child.leftOut()
		}
	}
	if missing > 0 {
		b.WriteString("\n" + more(missing) + "\n\n")
	}
	b.WriteString(p.closing)
}
