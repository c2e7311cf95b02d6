package markdown

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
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

// cost returns how much it adds to keep p and the parts that enclose it.
func (p *part) cost(length func(string) int) (total int) {
	for ; p != nil && !p.kept; p = p.parent {
		total += length(p.opening) + length(p.closing)
		if len(p.children) > 0 {
			total += length(more(math.MaxInt32) + "\n\n\n")
		}
	}
	return total
}

// keep chooses the parts that matter most. Within a priority the lists take turns,
// so that a long one does not crowd out the others.
func (p *part) keep(room int, length func(string) int) {
	parts, oversize := p.all(), room/4
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Or(cmp.Compare(a.priority, b.priority), a.order-b.order) })
	for _, next := range parts {
		cost := next.cost(length)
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

// fit writes as much of a page as there is room for, and says below its first part what is left out to fit a place.
func (p *part) fit(room int, length func(string) int, place string) string {
	p.keep(room, length)
	if n := p.leftOut(); n > 0 {
		p.children[0].opening += fmt.Sprintf("> **%s left out** to fit %s, the least important first. `--format html` and `--format json` have everything.\n\n",
			report.Count(n, "item"), place)
	}
	var b strings.Builder
	p.write(&b)
	return strings.TrimRight(b.String(), "\n") + "\n"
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
