package html

import (
	"reflect"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// chunkRows is how many rows a browser lays out at a time. It skips the chunks
// that are folded or off the screen, which keeps thousands of rows quick.
const chunkRows = 50

// table is a list that the templates NAME-head and NAME-row draw.
type table struct {
	Name  string
	First chunk
	// Rest is folded away, and Folded counts its rows.
	Rest   []chunk
	Folded int
}

type chunk struct {
	Name string
	Rows []any
}

// newTable takes a slice of any kind, and returns nil for an empty one.
func newTable(name string, list any) *table {
	var rows []any
	for _, row := range reflect.ValueOf(list).Seq2() {
		rows = append(rows, row.Interface())
	}
	var chunks []chunk
	for part := range slices.Chunk(rows, chunkRows) {
		chunks = append(chunks, chunk{name, part})
	}
	if len(chunks) == 0 {
		return nil
	}
	return &table{Name: name, First: chunks[0], Rest: chunks[1:], Folded: len(rows) - len(chunks[0].Rows)}
}

// excerpt is a value, of which a long one shows its start until it is unfolded.
type excerpt struct{ Start, Whole string }

func newExcerpt(content string) excerpt {
	const shown, kept = 90, 20_000
	content = text.Visible(content)
	if len(content) <= 2*shown {
		return excerpt{Whole: content}
	}
	return excerpt{runewidth.Truncate(content, shown, "…"), runewidth.Truncate(content, kept, "… (the JSON report has the rest)")}
}

// remedy is the fix of a finding: a sentence, and lines of code to paste.
type remedy struct {
	Sentence string
	Code     []string
}

func newRemedy(fix string) remedy {
	lines := strings.Split(strings.TrimRight(fix, "\n"), "\n")
	return remedy{lines[0], lines[1:]}
}

func attributeLines(change report.AttributeChange) []string {
	line, details := text.Attribute(change)
	return append([]string{line}, details...)
}
