package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
)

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

// label is a column's title as it stands beside a cell on a phone, where a long one loses its aside.
func label(title string) string {
	const room = 12
	if short, _, _ := strings.Cut(title, " ("); len(title) > room {
		return short
	}
	return title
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

func (t table[Row]) rows() (all []Row) {
	for _, c := range t.Chunks {
		all = append(all, c.Rows...)
	}
	return all
}
