package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
)

// anchored is a section with its id in the page, if it has a name.
type anchored struct {
	section.Section
	ID string
}

func anchor(prefix string, lists ...[]section.Section) (all []anchored) {
	for _, s := range slices.Concat(lists...) {
		a := anchored{Section: s}
		if s.Name != "" {
			a.ID = prefix + "-" + strings.ToLower(strings.ReplaceAll(s.Name, " ", "-"))
		}
		all = append(all, a)
	}
	return all
}

// blockName returns the name of the template that lays out a block.
func blockName(block section.Block) string {
	switch b := block.(type) {
	case section.Section:
		return "subsection"
	case section.Facts:
		return "facts"
	case section.Table:
		if b.Title != "" && b.Priority == section.Background {
			return "folded-table"
		}
		return "titled-table"
	default:
		return "paragraphs"
	}
}

// widthClass returns the narrowest of the style sheet's widths that holds a
// column and its padding. The page's policy allows no inline style.
func widthClass(width int) string {
	for _, percent := range []int{10, 12, 15, 20, 25, 33} {
		if width > 0 && width+2 <= percent {
			return fmt.Sprint("w", percent)
		}
	}
	return ""
}

// chunkRows is how many rows a browser lays out at a time. It skips the chunks
// that are folded or off the screen, which keeps thousands of rows quick.
const chunkRows = 50

// chunk is some rows of a table, which the templates NAME-head and NAME-row draw.
type chunk[Row any] struct {
	Name    string
	Columns []section.Column
	Rows    []Row
}

// table shows its first chunk and folds the others, which hold Folded rows.
type table[Row any] struct {
	Chunks []chunk[Row]
	Folded int
}

func newTable[Row any](name string, rows []Row, columns ...section.Column) table[Row] {
	t := table[Row]{Folded: max(0, len(rows)-chunkRows)}
	for some := range slices.Chunk(rows, chunkRows) {
		t.Chunks = append(t.Chunks, chunk[Row]{name, columns, some})
	}
	return t
}

type sectionRow struct {
	section.Row
	Columns []section.Column
}

func sectionTable(t section.Table) table[sectionRow] {
	rows := make([]sectionRow, len(t.Rows))
	for i, row := range t.Rows {
		rows[i] = sectionRow{row, t.Columns}
	}
	return newTable("section", rows, t.Columns...)
}

// excerpt is a value. A long one shows only its Start until it is unfolded.
type excerpt struct{ Start, Whole string }

func newExcerpt(content string) excerpt {
	const shown, kept = 90, 20_000
	content = text.Visible(content)
	if len(content) <= 2*shown {
		return excerpt{Whole: content}
	}
	return excerpt{runewidth.Truncate(content, shown, "…"), runewidth.Truncate(content, kept, "… (the JSON report has the rest)")}
}
