package markdown

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
)

// wrapper is the priority of a part that is shown only if something inside it is.
const wrapper = section.Background + 1

// part is a piece of the page that is kept or left out whole. Whatever it opens
// it also closes, so that no choice of parts can break the Markdown.
type part struct {
	opening, closing string
	priority         section.Priority
	// order is the part's index among its siblings.
	order    int
	parent   *part
	children []*part
	kept     bool
}

func (p *part) add(priority section.Priority, opening, closing string) *part {
	child := &part{opening: opening, closing: closing, priority: priority, order: len(p.children), parent: p}
	p.children = append(p.children, child)
	return child
}

func (p *part) item(priority section.Priority, markdown string) {
	p.add(priority, "- "+markdown+"\n", "")
}

// fold starts a details element, whose summary is HTML already.
func (p *part) fold(priority section.Priority, summary string, unfolded bool) *part {
	tag := "<details>"
	if unfolded {
		tag = "<details open>"
	}
	return p.add(priority, tag+"<summary>"+summary+"</summary>\n\n", "</details>\n\n")
}

func more(n int) string { return fmt.Sprintf("_… and %d more_", n) }

// all returns the parts within p that can be chosen, in the order of the page.
func (p *part) all() (parts []*part) {
	for _, child := range p.children {
		if child.priority != wrapper {
			parts = append(parts, child)
		}
		parts = append(parts, child.all()...)
	}
	return parts
}

// cost returns how many bytes it adds to keep p and the parts that enclose it.
func (p *part) cost() (bytes int) {
	for ; p != nil && !p.kept; p = p.parent {
		bytes += len(p.opening) + len(p.closing)
		if len(p.children) > 0 {
			bytes += len(more(math.MaxInt32)) + len("\n\n\n")
		}
	}
	return bytes
}

// keep chooses the parts that matter most. Within a priority the lists take turns,
// so that a long one does not crowd out the others.
func (p *part) keep(room int) {
	parts, oversize := p.all(), room/4
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Or(cmp.Compare(a.priority, b.priority), a.order-b.order) })
	for _, next := range parts {
		cost := next.cost()
		switch {
		case cost <= room:
			room -= cost
			for ; next != nil; next = next.parent {
				next.kept = true
			}
		case cost < oversize: // the page is full; a part that is huge by itself is only skipped
			return
		}
	}
}

// leftOut counts the rows, items, paragraphs and graphs that are not kept.
func (p *part) leftOut() (n int) {
	for _, child := range p.children {
		n += child.leftOut()
	}
	if !p.kept && p.priority != wrapper {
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
