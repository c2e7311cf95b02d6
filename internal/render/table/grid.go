package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/tfstrata/tfstrata/internal/render/text"
)

// gap is the space before each column.
const gap = 2

// column describes one column of a grid.
type column struct {
	title string
	// most is its greatest width. 0 takes what the others leave.
	most int
	// whole marks a column of addresses. One that does not fit is never cut: it
	// gets a line to itself.
	whole bool
}

// cell holds paragraphs, each of which starts a line.
type cell []string

// row is one entry of a grid.
type row struct {
	// heading, if any, goes on a line of its own above the row.
	heading string
	cells   []cell
	// style colours the first cell.
	style style
}

func cells(texts ...string) []cell {
	list := make([]cell, len(texts))
	for i, content := range texts {
		list[i] = cell{content}
	}
	return list
}

// grid writes the first items as a table, and says how many it left out.
func grid[T any](p *page, columns []column, items []T, rowOf func(T) row) {
	if len(items) == 0 {
		return
	}
	rows := make([]row, p.shown(len(items)))
	for i := range rows {
		rows[i] = rowOf(items[i])
	}
	l := layout{page: p, columns: columns, widths: widthsOf(columns, rows), above: map[int][]string{}}
	for _, r := range rows {
		l.add(r)
	}
	l.write()
	p.leftOut(len(items) - len(rows))
}

func widthsOf(columns []column, rows []row) []int {
	widths := make([]int, len(columns))
	left := width
	for i, c := range columns {
		widths[i] = runewidth.StringWidth(c.title)
		for _, r := range rows {
			for _, content := range r.cells[i] {
				if w := runewidth.StringWidth(text.Visible(content)); !c.whole || w <= c.most || c.most == 0 {
					widths[i] = max(widths[i], w)
				}
			}
		}
		if c.most > 0 {
			widths[i] = min(widths[i], c.most)
			left -= widths[i]
		}
		left -= gap
	}
	if i := slices.IndexFunc(columns, func(c column) bool { return c.most == 0 }); i >= 0 {
		widths[i] = min(widths[i], left)
	}
	return widths
}

// layout breaks rows into lines. tablewriter aligns those, and the lines that
// span columns are put between them afterwards.
type layout struct {
	*page
	columns []column
	widths  []int
	lines   [][]string
	// above holds the spanning lines that go before each of lines.
	above map[int][]string
}

func (l *layout) add(r row) {
	if r.heading != "" {
		l.span(len(l.lines), strings.Repeat(" ", gap)+l.paint(bold, text.Visible(r.heading)))
	}
	first := len(l.lines)
	for i, c := range r.cells {
		at := first
		for _, content := range c {
			for _, line := range wrap(content, l.widths[i], !l.columns[i].whole) {
				if runewidth.StringWidth(line) > l.widths[i] {
					at = l.overflow(at, i, line, at == first)
					continue
				}
				if i == 0 {
					line = l.paint(r.style, line)
				}
				if at == len(l.lines) {
					l.lines = append(l.lines, make([]string, len(l.columns)))
				}
				l.lines[at][i] = line
				at++
			}
		}
	}
}

// overflow gives an address that is wider than its column a line of its own. At
// the top of a row it takes the cells to its left along, if they fit. It returns
// the line on which the cell goes on.
func (l *layout) overflow(at, column int, address string, top bool) int {
	offset := gap
	for _, w := range l.widths[:column] {
		offset += w + gap
	}
	room := width - runewidth.StringWidth(address)
	lead := strings.Repeat(" ", max(gap, min(offset, room)))
	if top && at < len(l.lines) {
		if offset > room {
			l.span(at+1, lead+address)
			return at + 1
		}
		lead = strings.Repeat(" ", gap)
		for i, w := range l.widths[:column] {
			lead += l.lines[at][i] + strings.Repeat(" ", w+gap-twwidth.Width(l.lines[at][i]))
			l.lines[at][i] = ""
		}
	}
	l.span(at, lead+address)
	return at
}

func (l *layout) span(at int, line string) { l.above[at] = append(l.above[at], line) }

func (l *layout) write() {
	var aligned strings.Builder
	table := tablewriter.NewTable(&aligned,
		tablewriter.WithRendition(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.SeparatorsNone}}),
		tablewriter.WithPadding(tw.Padding{Left: " ", Right: " "}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignment(tw.AlignLeft),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithTrimLine(tw.Off),
	)
	titles := make([]string, len(l.columns))
	for i, c := range l.columns {
		// Padding holds the width of a column whose widest cell went on a spanning line.
		titles[i] = l.paint(faint, c.title) + strings.Repeat(" ", max(0, l.widths[i]-runewidth.StringWidth(c.title)))
	}
	l.err = cmp.Or(l.err, table.Append(titles), table.Bulk(l.lines), table.Render())
	at := 0
	for line := range strings.Lines(aligned.String()) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			l.WriteString(" " + line + "\n")
		}
		for _, spanning := range l.above[at] {
			l.WriteString(spanning + "\n")
		}
		at++
	}
}
