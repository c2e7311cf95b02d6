package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (p *page) sections(lists ...[]section.Section) {
	for _, s := range slices.Concat(lists...) {
		p.section(s)
	}
}

// section puts a blank line before each subsection, and before each block but the first.
func (p *page) section(s section.Section) {
	p.WriteString("\n")
	indent := 0
	if s.Title != "" {
		p.paragraph(0, bold, text.Join(": ", s.Title, s.Headline))
		indent = gap
	}
	blocks := s.Blocks
	if s.Chronological {
		early := len(blocks) - p.shown(len(blocks))
		p.leftOut(early)
		blocks = blocks[early:]
	}
	p.blocks(indent, blocks)
}

func (p *page) blocks(indent int, blocks []section.Block) {
	for i, block := range slices.DeleteFunc(slices.Clone(blocks), section.Block.Empty) {
		if _, nested := block.(section.Section); i > 0 || nested {
			p.WriteString("\n")
		}
		p.block(indent, block)
	}
}

func (p *page) block(indent int, block section.Block) {
	if block.Empty() {
		return
	}
	switch b := block.(type) {
	case section.Lines:
		p.labelled(indent, 1, b)
	case section.Facts:
		p.labelled(indent, gap, b)
	case section.Section:
		p.subsection(indent, b)
	case section.Table:
		switch {
		case len(b.Columns) == 0:
			p.list(indent, b)
		case b.Outline:
			limited(p, b.Rows, func(r section.Row) { p.outline(indent, b.Columns[0].Width, r) })
		default:
			p.grid(b)
		}
		p.leftOut(b.LeftOut)
	}
}

func (p *page) subsection(indent int, s section.Section) {
	if s.Title != "" {
		titleStyle := plain
		if s.Prominent {
			titleStyle = bold
		}
		p.paragraph(indent, titleStyle, s.Title)
		indent += gap
	}
	if s.Headline != "" {
		p.paragraph(indent, faint, s.Headline)
	}
	for _, block := range s.Blocks {
		p.block(indent, block)
	}
}

// labelled writes paragraphs, each of which hangs from its label if it has one.
func (p *page) labelled(indent, spacing int, texts []section.Text) {
	for _, t := range texts {
		lead := spaces(indent)
		if t.Label != "" {
			lead += text.Visible(t.Label) + spaces(spacing)
		}
		p.hanging(lead, styles[t.Tone], text.Join(" at ", t.Content, t.At.String()))
		p.labelled(indent+gap, 1, t.Details)
	}
}

func (p *page) list(indent int, t section.Table) {
	if t.Title != "" {
		p.paragraph(indent, plain, t.Title)
	}
	limited(p, t.Rows, func(r section.Row) { p.hanging(spaces(indent)+cmp.Or(t.Bullet, "-")+" ", plain, oneLine(r.Subject)) })
}

// outline writes the first two cells of a row on a line, and the rest below
// them. The notes that lead the rest do not count towards the limit on rows.
func (p *page) outline(indent, firstWidth int, r section.Row) {
	lead := fmt.Sprintf("%s%-*s ", spaces(indent), firstWidth-1, text.Visible(oneLine(r.Cells[0])))
	p.hanging(lead, styleOf(r.Cells[0]), oneLine(r.Cells[1]))
	indent += firstWidth + gap
	rest := append(slices.Concat(r.Cells[2:]...), r.Footer...)
	for len(rest) > 0 && rest[0].Tone == section.Muted {
		p.value(indent, rest[0])
		rest = rest[1:]
	}
	limited(p, rest, func(t section.Text) { p.value(indent, t) })
}

// value shortens a large value so that it cannot fill the screen. JSON has all of it.
func (p *page) value(indent int, t section.Text) { p.change(indent, "", t.Shortened()) }

// change writes a value after a faint word. Its further lines are indented, so that each piece of a change stands out.
func (p *page) change(indent int, word string, t section.Text) {
	content := runewidth.Truncate(t.String(), 9*width, "…")
	inset := len(content) - len(strings.TrimLeft(content, " "))
	word = text.Visible(word)
	for i, line := range wrap(text.Join("  ", word, content[inset:]), width-indent-inset-gap, true) {
		if i == 0 {
			p.WriteString(spaces(indent+inset) + p.paint(faint, word) + strings.TrimPrefix(line, word) + "\n")
		} else {
			p.WriteString(spaces(indent+inset+gap) + line + "\n")
		}
	}
	limited(p, t.Details, func(detail section.Text) { p.value(indent+gap, detail) })
}

func oneLine(texts section.Lines) string { return strings.Join(report.Texts(texts), " ") }

// styleOf returns the style of a cell's first text.
func styleOf(cell section.Lines) style {
	if len(cell) == 0 {
		return plain
	}
	return styles[cell[0].Tone]
}
