// Package text turns values and other small parts of a report into plain text, for any format.
package text

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// OneLine joins the lines of a message, such as the cause and the fix of an error.
// A cause gets a colon before its indented details.
func OneLine(message string) string {
	return lineBreak.ReplaceAllString(bareEnd.ReplaceAllString(message, "$1:\n"), " ")
}

var (
	bareEnd   = regexp.MustCompile(`(?m)\A(.*[\pL\d])\n  `)
	lineBreak = regexp.MustCompile(`\n *`)
)

// Visible spells out control and formatting characters, so that users' text
// cannot move the cursor, start a line or reverse what follows it.
func Visible(s string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) }
	if !strings.ContainsFunc(s, hidden) {
		return strings.ToValidUTF8(s, "\uFFFD")
	}
	var b strings.Builder
	for _, r := range s {
		if hidden(r) {
			quoted := strconv.QuoteRuneToASCII(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// VisibleLines is [Visible] for a text that may have several lines.
func VisibleLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Visible(line)
	}
	return strings.Join(lines, "\n")
}

// Value writes a value on one line, without the attributes that are not set.
func Value(v *report.Value) string {
	switch {
	case v == nil || v.JSON == nil:
		return "(none)"
	case v.JSON == report.Redacted:
		return report.Redacted
	default:
		return compact(v.JSON)
	}
}

// compact writes a value in HCL's manner, and a JSON string as the document that it holds.
func compact(v any) string {
	var b strings.Builder
	writeCompact(&b, v)
	return b.String()
}

func writeCompact(b *strings.Builder, v any) {
	if document, isDocument := value.Document(v); isDocument {
		v = document
	}
	separator := ""
	switch v := v.(type) {
	case map[string]any:
		b.WriteString("{")
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if !value.IsEmpty(v[name]) {
				b.WriteString(separator + name + "=")
				writeCompact(b, v[name])
				separator = ", "
			}
		}
		b.WriteString("}")
	case []any:
		b.WriteString("[")
		for _, element := range v {
			b.WriteString(separator)
			writeCompact(b, element)
			separator = ", "
		}
		b.WriteString("]")
	default:
		b.WriteString(value.Encode(v))
	}
}

// Object writes the address of a current or deposed object.
func Object(address, deposed string) string {
	if deposed == "" {
		return address
	}
	return address + " (deposed " + deposed + ")"
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// Some writes a count and what it counts, such as "3 added", or "" for 0.
func Some(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n, " ", what)
}

// Time writes a time for people, in UTC.
func Time(at time.Time) string { return at.UTC().Format("2 January 2006, 15:04 MST") }
