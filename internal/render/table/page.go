package table

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
)

// width is the number of columns that output fits in. Only an address that is
// longer by itself goes past it.
const width = 100

// page collects output. All text reaches it through wrap or text.Visible.
type page struct {
	strings.Builder
	Options
	command string
	// hasMore is set once something has been counted and not written out.
	hasMore bool
	err     error
}

// style is the parameter of an ANSI escape.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
)

var styles = map[section.Tone]style{
	section.Muted: faint, section.Info: faint, section.Strong: bold, section.Good: green, section.Warning: yellow, section.Error: red,
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func (p *page) paint(s style, safe string) string {
	if !p.Colour || s == plain || safe == "" {
		return safe
	}
	return "\x1b[" + string(s) + "m" + safe + "\x1b[0m"
}

func (p *page) title(title string) {
	p.WriteString("\n")
	p.paragraph(0, bold, title)
}

// subject returns the name of what the lines below it are about. Each note goes beside it if it fits, and is never cut.
func (p *page) subject(name string, notes ...string) string {
	name = text.Visible(name)
	line, used := spaces(gap)+p.paint(bold, name), gap+runewidth.StringWidth(name)
	if name == "" {
		line, used = "", 0
	}
	for _, note := range notes {
		note = text.Visible(note)
		needed := gap + runewidth.StringWidth(note)
		switch {
		case note == "":
			continue
		case used > 0 && used+needed > width:
			line, used = line+"\n"+spaces(gap), gap
		}
		line, used = line+spaces(gap)+p.paint(faint, note), used+needed
	}
	return line
}

// paragraph wraps text only at spaces, so that no address is cut.
func (p *page) paragraph(indent int, s style, content string) {
	p.hanging(spaces(indent), s, content)
}

// hanging writes a paragraph after a lead, such as a bullet, and indents the other lines to match.
func (p *page) hanging(lead string, s style, content string) {
	for i, line := range wrap(content, width-len(lead), false) {
		if i == 1 {
			lead = spaces(len(lead))
		}
		line = strings.TrimRight(line, " ")
		p.WriteString(shortened(lead, width-runewidth.StringWidth(line)) + p.paint(s, line) + "\n")
	}
}

// shortened makes room for a long address after a lead. It first trims the
// lead's padding. If that is not enough, it moves the address to the next line.
func shortened(lead string, room int) string {
	label := strings.TrimRight(lead, " ")
	switch {
	case len(lead) <= room:
		return lead
	case len(label) < room:
		return lead[:room]
	case label == "":
		return lead[:min(len(lead), gap)]
	case label == "  -":
		return "- " // a bullet alone on its line would say nothing
	default:
		return label + "\n" + spaces(max(gap, room))
	}
}

// limited shows the first items, and says how to get the rest.
func limited[T any](p *page, items []T, show func(T)) {
	shown := p.shown(len(items))
	for _, item := range items[:shown] {
		show(item)
	}
	p.leftOut(len(items) - shown)
}

func (p *page) shown(n int) int {
	if p.MaxRows > 0 {
		return min(n, p.MaxRows)
	}
	return n
}

func (p *page) leftOut(n int) {
	if n > 0 {
		p.paragraph(2, faint, fmt.Sprintf("... and %d more: --max-rows 0 or --format json shows all", n))
	}
}

// verbatim writes lines of code to paste, which must not be wrapped.
func (p *page) verbatim(indent int, code string) {
	for line := range strings.Lines(code) {
		p.WriteString(strings.TrimRight(spaces(indent)+text.Visible(strings.TrimSuffix(line, "\n")), " ") + "\n")
	}
}
