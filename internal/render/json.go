package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"

	"github.com/tfstrata/tfstrata/internal/report"
)

// indentedLevels is how deep the JSON is laid out. What lies deeper stays on one line,
// as the blanks of a value would grow with the square of its depth.
const indentedLevels = 64

// writeJSON writes the report itself.
func writeJSON(w io.Writer, r *report.Report, _ Options) error {
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r); err != nil {
		return err
	}
	return writeIndented(w, compact.Bytes())
}

// writeIndented lays compact JSON out as [json.Indent] does, down to indentedLevels.
func writeIndented(w io.Writer, compact []byte) error {
	out, newLine := bufio.NewWriter(w), append([]byte("\n"), bytes.Repeat([]byte("  "), indentedLevels)...)
	depth, written := 0, 0
	// insert writes the text up to a place, and then some blanks. Flush reports any error.
	insert := func(at int, blanks []byte) {
		if depth <= indentedLevels {
			_, _ = out.Write(compact[written:at])
			_, _ = out.Write(blanks)
			written = at
		}
	}
	indent := func(levels int) []byte { return newLine[:1+2*min(levels, indentedLevels)] }
	for i := 0; i < len(compact); i++ {
		switch compact[i] {
		case '"':
			for i++; compact[i] != '"'; i++ {
				if compact[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if next := compact[i+1]; next == '}' || next == ']' {
				i++
				continue
			}
			depth++
			insert(i+1, indent(depth))
		case '}', ']':
			insert(i, indent(depth-1))
			depth--
		case ',':
			insert(i+1, indent(depth))
		case ':':
			insert(i+1, newLine[1:2])
		}
	}
	insert(len(compact), nil)
	return out.Flush()
}
