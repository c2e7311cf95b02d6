// Package table renders a report for a terminal.
package table

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// width is the number of columns that output fits in. Only an address that is
// longer by itself goes past it.
const width = 100

// Options says how to render.
type Options struct {
	Colour bool
	// MaxRows limits each table and list. 0 is no limit.
	MaxRows int
	// Errors puts errors in the table too, for one that is not read beside stderr.
	Errors bool
}

// page collects output. All text reaches it through wrap or text.Visible.
type page struct {
	strings.Builder
	Options
	command string
	err     error
}

// Write renders a report.
func Write(w io.Writer, r *report.Report, options Options) error {
	p := &page{Options: options, command: r.Command}
	switch {
	case len(r.Stacks) != 1 || r.Shard != nil || len(r.Errors) > 0:
		p.Errors = true // among many, each belongs beside its stack
		p.fleet(r)
	case isBare(r.Stacks[0]) && !options.Errors:
		return nil // the error says it all
	default:
		p.stack(r.Stacks[0])
	}
	p.aboutRun(r)
	if p.err != nil {
		return p.err
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func isBare(s *report.Stack) bool {
	return !s.Complete && s.State == nil && s.Destroy == nil && s.Lock == nil && s.Drift == nil && s.Diff == nil && s.Timeline == nil && len(s.Findings) == 0
}

func (p *page) stack(s *report.Stack) {
	p.verdict(s)
	if p.Errors {
		p.list("Errors", s.Errors)
	}
	if s.State != nil {
		p.state(s.State)
	}
	if s.Destroy != nil {
		p.destroy(s.Destroy)
	}
	if s.Lock != nil {
		p.lock(s.Lock)
	}
	if s.Drift != nil {
		p.drift(s)
		p.ignores(s.Ignores)
	}
	if s.Diff != nil {
		p.diff(s.Diff)
	}
	if s.Timeline != nil {
		p.timeline(s.Timeline)
	}
	p.findings(s)
	p.resolved(s.Resolved)
	p.list("Not checked", s.NotChecked)
	p.list("Notes", s.Notes)
}

var statusStyles = map[report.Status]style{
	report.StatusIncomplete: red, report.StatusError: red, report.StatusWarning: yellow, report.StatusPartial: bold, report.StatusOK: green,
}

func (p *page) verdict(s *report.Stack) {
	p.paragraph(0, statusStyles[s.Status], strings.ToUpper(string(s.Status))+": "+s.Verdict)
	about := []string{"stack " + s.Name}
	if s.Workspace != "" {
		about = append(about, "workspace "+s.Workspace)
	}
	if s.Binary != nil {
		about = append(about, s.Binary.Product+" "+s.Binary.Version)
	}
	p.paragraph(0, faint, strings.Join(about, ", "))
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

var severityStyles = map[report.Severity]style{report.Error: red, report.Warning: yellow, report.Info: faint}

func (p *page) paint(s style, safe string) string {
	if !p.Colour || s == plain || safe == "" {
		return safe
	}
	return "\x1b[" + string(s) + "m" + safe + "\x1b[0m"
}

func (p *page) heading(title, headline string) {
	p.WriteString("\n")
	if headline != "" {
		title += ": " + headline
	}
	p.paragraph(0, bold, title)
}

// paragraph writes text wrapped at spaces alone, so that no address is cut.
func (p *page) paragraph(indent int, s style, content string) {
	p.hanging(strings.Repeat(" ", indent), s, content)
}

// hanging writes a paragraph whose first line starts with a lead.
func (p *page) hanging(lead string, s style, content string) {
	for i, line := range wrap(content, width-len(lead), false) {
		if i == 1 {
			lead = strings.Repeat(" ", len(lead))
		}
		line = strings.TrimRight(line, " ")
		p.WriteString(shortened(lead, width-runewidth.StringWidth(line)) + p.paint(s, line) + "\n")
	}
}

// shortened makes way for a long address: a lead gives up its padding first,
// and then ends its line.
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
		return label + "\n" + strings.Repeat(" ", max(gap, room))
	}
}

func (p *page) list(title string, items []string) {
	if len(items) == 0 {
		return
	}
	p.heading(title, "")
	limited(p, items, func(item string) { p.hanging("  - ", plain, strings.ReplaceAll(item, "\n", " ")) })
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
		p.WriteString(strings.TrimRight(strings.Repeat(" ", indent)+text.Visible(strings.TrimSuffix(line, "\n")), " ") + "\n")
	}
}
