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
		if most == 0 {
			return s[:i] + "…"
		}
		most--
	}
	return s
}

// code writes a name or a value as a code span.
func code(s string) string {
	s = text.Visible(clip(s, longestCode))
	if s == "" {
		return ""
	}
	// The delimiter is the shortest run of backticks that the text lacks, as parsers give up on long ones.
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
	// token matches a code span, or else the text up to a space that is outside quotes.
	token = regexp.MustCompile("`[^`]+`[.,:;)]*(?: |$)|" + `(?:"(?:[^"\\]|\\.)*"|[^ ])+`)
	// plain matches a token that means nothing to Markdown or to GitHub.
	plain      = regexp.MustCompile(`^\(?(?:\pL+(?:['-]\pL+)*|\d+(?:[.:-]\d+)*|[→=?])\)?[.,:;?]?$`)
	listMarker = regexp.MustCompile(`^\d+[.)]$`)
)

// prose writes a sentence that may quote users' text.
func prose(s string) string { return quoteTokens(s, code) }

// quoteTokens joins the lines of a text, and quotes each word that is not plain.
func quoteTokens(s string, quote func(string) string) string {
	all := token.FindAllString(text.Visible(text.OneLine(clip(s, longestProse))), -1)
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
	core = strings.TrimRight(w, ".,:;")
	if core == "" {
		return "", w, ""
	}
	after = w[len(core):]
	open := strings.Count(core, "(") - strings.Count(core, ")")
	switch {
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
	mark := "```"
	for strings.Contains(source, mark) {
		mark += "`"
	}
	return mark + language + "\n" + text.VisibleLines(strings.TrimRight(source, "\n")) + "\n" + mark + "\n\n"
}

// bold writes a title, which may quote users' text.
func bold(title string) string {
	if prose(title) == "" {
		return ""
	}
	return "**" + prose(title) + "**"
}

// summary writes the heading of a fold, as HTML.
func summary(title, headline string) string {
	return text.Join(": ", "<b>"+quoteTokens(title, htmlCode)+"</b>", quoteTokens(headline, htmlCode))
}

// paragraph ends a piece of Markdown with a blank line, unless it is empty.
func paragraph(markdown string) string {
	if markdown == "" {
		return ""
	}
	return markdown + "\n\n"
}

// tableRow takes cells that are Markdown already. A table splits at a pipe even
// inside a code span.
func tableRow(cells []string) string {
	row := "|"
	for _, cell := range cells {
		row += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return row + "\n"
}
