package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// gap is the space before each column.
const gap = 2

// narrowest is the least room that a column gets, however wide the others are.
const narrowest = 7

// grid writes the first rows of a table in columns, and says how many it left out.
func (p *page) grid(t section.Table) {
	rows := t.Rows[:p.shown(len(t.Rows))]
	g := &grid{page: p, columns: slices.Clone(t.Columns), above: map[int][]string{}}
	if t.Subject != "" {
		g.inset = spaces(gap)
	}
	cells := make([][]cell, len(rows))
	for i, r := range rows {
		cells[i] = g.cellsOf(r)
	}
	fits := g.measure(cells)
	if !fits && t.StackedTitle != "" {
		p.stacked(t)
		return
	}
	for i, r := range rows {
		subject := oneLine(r.Subject)
		if subject != "" && (i == 0 || subject != oneLine(rows[i-1].Subject)) {
			g.span(len(g.lines), p.subject(subject, oneLine(r.Subject[0].Details)))
		}
		g.add(cells[i], styleOf(r.Cells[0]))
	}
	g.write()
	p.leftOut(len(t.Rows) - len(rows))
}

// stacked replaces a grid whose addresses do not fit side by side, as a reader
// could not tell which column each of them belongs to.
func (p *page) stacked(t section.Table) {
	p.paragraph(gap, faint, strings.ToUpper(t.StackedTitle))
	limited(p, t.Rows, func(r section.Row) {
		p.outline(gap, t.Columns[0].Width, section.Row{Cells: r.Cells[:2]})
		p.paragraph(t.Columns[0].Width+2*gap, faint, r.Summary)
	})
}

// grid breaks rows into lines. tablewriter aligns those, and the lines that
// span columns are put between them afterwards.
type grid struct {
	*page
	columns []section.Column
	// inset indents the first column below the rows' subjects.
	inset  string
	widths []int
	lines  [][]string
	// above holds the spanning lines that go before each of lines.
	above map[int][]string
}

// cell holds paragraphs, each of which starts a line.
type cell []string

func (g *grid) title(column int) string {
	title := text.Visible(strings.ToUpper(g.columns[column].Title))
	if column == 0 {
		return g.inset + title
	}
	return title
}

func (g *grid) cellsOf(r section.Row) []cell {
	room := width // what the other columns leave for a value, if they are as wide as they may be
	for _, c := range g.columns {
		room -= c.Width + gap
	}
	cells := make([]cell, len(r.Cells))
	for i, texts := range r.Cells {
		if i == len(cells)-1 {
			texts = slices.Concat(texts, r.Footer)
		}
		for _, t := range texts {
			cells[i] = append(cells[i], paragraphs(t.Shortened(), max(room, narrowest))...)
		}
	}
	for i := range cells[0] {
		cells[0][i] = g.inset + cells[0][i]
	}
	return cells
}

// paragraphs returns a text and its first details. A value that does not fit
// beside its label goes below it, shortened so that it cannot fill the screen.
func paragraphs(t section.Text, room int) cell {
	const mostDetails = 10
	below := report.Texts(t.Details[:min(len(t.Details), mostDetails)])
	if len(t.Details) > mostDetails {
		below = append(below, fmt.Sprintf("and %d more", len(t.Details)-mostDetails))
	}
	c := cell{t.String()}
	if t.Kind == section.Value && t.Content != "" && runewidth.StringWidth(c[0]) > room {
		c, below = cell{t.Label}, slices.Insert(below, 0, t.Content)
	}
	for _, detail := range below {
		for _, line := range wrap(runewidth.Truncate(detail, 4*room, "…"), room-gap, true) {
			c = append(c, spaces(gap)+line)
		}
	}
	return c
}

// measure sets the columns' widths. It reports whether those with no Width
// would still fit if the others were as wide as they may be.
func (g *grid) measure(rows [][]cell) (fits bool) {
	var flexible []int
	left, needed := width, 0
	for i, c := range g.columns {
		widest := runewidth.StringWidth(g.title(i))
		for _, cells := range rows {
			for _, content := range cells[i] {
				// An address that is too wide gets its own line, so it does not widen the column.
				w := runewidth.StringWidth(text.Visible(content))
				if !c.Address || w <= c.Width || c.Width == 0 {
					widest = max(widest, w)
				}
			}
		}
		if c.Width == 0 {
			flexible = append(flexible, i)
		} else {
			widest = min(widest, c.Width)
			left -= widest
		}
		g.widths = append(g.widths, widest)
		left -= gap
		needed += cmp.Or(c.Width, widest) + gap
	}
	slices.SortStableFunc(flexible, func(a, b int) int { return g.widths[a] - g.widths[b] })
	for n, i := range flexible {
		if needed > width {
			g.widths[i] = min(g.widths[i], max(left/(len(flexible)-n), narrowest))
		}
		left -= g.widths[i]
	}
	return needed <= width
}

func (g *grid) add(cells []cell, firstStyle style) {
	first := len(g.lines)
	for i, c := range cells {
		at := first
		for _, content := range c {
			for _, line := range wrap(content, g.widths[i], !g.columns[i].Address) {
				if runewidth.StringWidth(line) > g.widths[i] {
					at = g.overflow(at, i, line, at == first)
					continue
				}
				if i == 0 {
					line = g.paint(firstStyle, line)
				}
				if at == len(g.lines) {
					g.lines = append(g.lines, make([]string, len(g.columns)))
				}
				g.lines[at][i] = line
				at++
			}
		}
	}
}

// overflow gives an address that is wider than its column a line of its own. At
// the top of a row it takes the cells to its left along, if they fit. It returns
// the line on which the cell goes on.
func (g *grid) overflow(at, column int, address string, top bool) int {
	offset := gap
	for _, w := range g.widths[:column] {
		offset += w + gap
	}
	room := width - runewidth.StringWidth(address)
	lead := spaces(max(gap, min(offset, room)))
	if top && at < len(g.lines) {
		if offset > room {
			g.span(at+1, lead+address)
			return at + 1
		}
		lead = spaces(gap)
		for i, w := range g.widths[:column] {
			lead += g.lines[at][i] + spaces(w+gap-twwidth.Width(g.lines[at][i]))
			g.lines[at][i] = ""
		}
	}
	g.span(at, lead+address)
	return at
}

func (g *grid) span(at int, line string) { g.above[at] = append(g.above[at], line) }

func (g *grid) write() {
	var aligned strings.Builder
	table := tablewriter.NewTable(&aligned,
		tablewriter.WithRendition(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.SeparatorsNone}}),
		tablewriter.WithPadding(tw.Padding{Left: " ", Right: " "}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignment(tw.AlignLeft),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
	)
	titles := make([]string, len(g.columns))
	for i := range g.columns {
		// Padding holds the width of a column whose widest cell went on a spanning line.
		titles[i] = g.paint(faint, g.title(i)) + spaces(g.widths[i]-runewidth.StringWidth(g.title(i)))
	}
	g.err = cmp.Or(g.err, table.Append(titles), table.Bulk(g.lines), table.Render())
	at := 0
	for line := range strings.Lines(aligned.String()) {
		line = strings.TrimRight(line, " \n")
		if line != "" {
			g.WriteString(" " + line + "\n")
		}
		for _, spanning := range g.above[at] {
			g.WriteString(spanning + "\n")
		}
		at++
	}
}
