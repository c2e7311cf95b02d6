package markdown

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
)

// Users' text reaches the page only through this file. It goes in code spans
// rather than behind backslashes, because GitHub looks for @mentions, issue
// numbers, emoji and links after it has undone the escapes.

// The most characters of one name or value, and of one message.
const (
	longestCode  = 400
	longestProse = 1500
)

func clip(s string, most int) string {
	for i := range s {
		if most--; most < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// code writes a name or a value as a code span.
func code(s string) string {
	if s = text.Visible(clip(s, longestCode)); s == "" {
		return ""
	}
	// Any length that no run inside has will do, and parsers give up on long ones.
	runs, mark := strings.FieldsFunc(s, func(r rune) bool { return r != '`' }), "`"
	for slices.Contains(runs, mark) {
		mark += "`"
	}
	if strings.Trim(s, "` ") != s {
		s = " " + s + " "
	}
	return mark + s + mark
}

// htmlCode is code for a summary element, in which Markdown is not read.
func htmlCode(s string) string {
	return "<code>" + html.EscapeString(text.Visible(clip(s, longestCode))) + "</code>"
}

var (
	// token is `some code`, or all up to a space that is outside quotes.
	token = regexp.MustCompile("`[^`]+`[.,:;)]*(?: |$)|" + `(?:"(?:[^"\\]|\\.)*"|[^ ])+`)
	// plain words mean nothing to Markdown, nor to GitHub.
	plain      = regexp.MustCompile(`^\(?(?:\pL+(?:['-]\pL+)*|\d+(?:[.:-]\d+)*|[→=])\)?[.,:;?]?$`)
	listMarker = regexp.MustCompile(`^\d+[.)]$`)
)

// prose writes a sentence that may quote users' text.
func prose(s string) string { return quoteTokens(s, code) }

// quoteTokens joins the lines of a text, and quotes each word that is not plain.
func quoteTokens(s string, quote func(string) string) string {
	all := token.FindAllString(text.Visible(strings.ReplaceAll(clip(s, longestProse), "\n", " ")), -1)
	for i, w := range all {
		w = strings.TrimSuffix(w, " ")
		if plain.MatchString(w) && (i > 0 || !listMarker.MatchString(w)) {
			continue
		}
		before, core, after := punctuation(w)
		if inner := strings.Trim(core, "`"); inner != "" && core == "`"+inner+"`" {
			core = inner
		}
		all[i] = before + quote(core) + after
	}
	return strings.Join(all, " ")
}

// punctuation splits off what belongs to the sentence around a word.
func punctuation(w string) (before, core, after string) {
	if core = strings.TrimRight(w, ".,:;"); core == "" {
		return "", w, ""
	}
	after = w[len(core):]
	switch open := strings.Count(core, "(") - strings.Count(core, ")"); {
	case open > 0 && len(core) > 1 && core[0] == '(':
		return "(", core[1:], after
	case open < 0 && len(core) > 1 && strings.HasSuffix(core, ")"):
		return "", core[:len(core)-1], ")" + after
	default:
		return "", core, after
	}
}

// fence writes code to paste, between marks that nothing in it can match.
func fence(language, source string) string {
	lines := strings.Split(strings.TrimRight(source, "\n"), "\n")
	for i, line := range lines {
		lines[i] = text.Visible(line)
	}
	mark := "```"
	for strings.Contains(source, mark) {
		mark += "`"
	}
	return mark + language + "\n" + strings.Join(lines, "\n") + "\n" + mark + "\n\n"
}

// mostLines is how many lines a cell has, before the count of the rest.
const mostLines = 10

// lines writes some texts below each other, in a cell or an item.
func lines(write func(string) string, texts ...string) string {
	var written []string
	for _, s := range texts[:min(len(texts), mostLines)] {
		written = append(written, write(s))
	}
	if len(texts) > mostLines {
		written = append(written, more(len(texts)-mostLines))
	}
	return stacked(written...)
}

// stacked puts pieces that are Markdown already below each other.
func stacked(pieces ...string) string { return joined("<br>", pieces...) }

func joined(separator string, pieces ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(pieces), func(s string) bool { return s == "" }), separator)
}

// tableRow takes cells that are Markdown already. A table splits at a pipe even
// inside a code span.
func tableRow(cells ...string) string {
	row := "|"
	for _, cell := range cells {
		row += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return row + "\n"
}
