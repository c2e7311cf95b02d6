// Package hcledit makes small edits to the text of HCL and JSON files. It changes
// only the bytes that it must, so that comments and layout stay.
package hcledit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// File is a file as it was parsed, so without a byte order mark.
type File struct {
	Name   string
	Source []byte
	// JSON is set where the part to edit is in JSON syntax, and Plain where its strings are no templates.
	JSON, Plain bool
}

// Edit replaces the bytes of a file from Start up to End.
type Edit struct {
	File       string
	Start, End int
	Text       string
	// Line is the number of the line at Start.
	Line int
	// Place tells the edit from others, even after lines above it have moved.
	Place string
	// Replaces is set where the bytes are one value.
	Replaces bool
	// Appends is set where the text is a last item of a list, which others may follow in the same place.
	Appends bool
}

// Touches reports whether two edits cannot be made at once.
func (e Edit) Touches(other Edit) bool {
	return e.File == other.File && e.Start <= other.End && other.Start <= e.End
}

// Identity is the same for just those edits of one text that are equal.
func (e Edit) Identity() string { return fmt.Sprint(e.Start, e.Place) }

// Apply makes edits of one file, of which no two touch, but for those that append. These keep their order.
func Apply(source []byte, edits []Edit) []byte {
	var out []byte
	done := 0
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return a.Start - b.Start }) {
		out = append(append(out, source[done:e.Start]...), e.Text...)
		done = e.End
	}
	return append(out, source[done:]...)
}

// Text returns what stands in a range.
func (f File) Text(at hcl.Range) string { return string(at.SliceBytes(f.Source)) }

// Replace puts text in a range. Its further lines are indented like the one that it starts on.
func (f File) Replace(at hcl.Range, text string) Edit {
	return f.ReplaceVerbatim(at, indented(text, f.indentAt(at.Start.Byte)))
}

// ReplaceVerbatim is [File.Replace] for text whose indentation is a part of it.
func (f File) ReplaceVerbatim(at hcl.Range, text string) Edit {
	e := f.edit(at.Start.Byte, at.End.Byte, text)
	e.Replaces = true
	return e
}

// edit gives new lines the file's own ending.
func (f File) edit(start, end int, text string) Edit {
	if bytes.Contains(f.Source, []byte("\r\n")) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	return Edit{
		File: f.Name, Start: start, End: end, Text: text, Line: 1 + bytes.Count(f.Source[:start], []byte("\n")),
		Place: f.Name + "\x00" + string(f.Source[f.lineStart(start):end]) + "\x00" + text,
	}
}

func (f File) lineStart(offset int) int { return bytes.LastIndexByte(f.Source[:offset], '\n') + 1 }

// lineEnd returns the offset after the ending of the line.
func (f File) lineEnd(offset int) int {
	if at := bytes.IndexByte(f.Source[offset:], '\n'); at >= 0 {
		return offset + at + 1
	}
	return len(f.Source)
}

// Commented reports whether a comment follows a range on its line.
func (f File) Commented(at hcl.Range) bool {
	rest := strings.TrimSpace(string(f.Source[at.End.Byte:f.lineEnd(at.End.Byte)]))
	return isComment(strings.TrimPrefix(rest, ","))
}

func (f File) indentAt(offset int) string {
	line := string(f.Source[f.lineStart(offset):f.lineEnd(offset)])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (f File) startsLine(offset int) bool {
	return len(bytes.TrimSpace(f.Source[f.lineStart(offset):offset])) == 0
}

// endsLine reports whether no more than a comma and a comment follow an offset.
func (f File) endsLine(offset int) bool {
	rest := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(string(f.Source[offset:f.lineEnd(offset)])), ","))
	return rest == "" || isComment(rest)
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
}

// indented indents all lines but the first, and none that is empty.
func indented(text, indent string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if i > 0 && line != "" {
			lines[i] = indent + line
		}
	}
	return strings.Join(lines, "\n")
}

// asLines returns text as whole lines.
func asLines(text, indent string) string { return indent + indented(text, indent) + "\n" }
