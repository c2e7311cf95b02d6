package section

import (
	"cmp"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Text is one line of a cell, a paragraph or a fact.
type Text struct {
	// Label goes before the content, and At after it.
	Label, Content string
	// Short, if set, stands for a long Content where there is little room. It keeps what differs.
	Short string
	At    report.Position
	Kind  Kind
	Tone  Tone
	// Anchor is the id of a place in the HTML page that the text links to.
	Anchor string
	// Details go below the text. A format may fold or shorten a long list of them.
	Details Lines
}

// Kind says what a text holds.
type Kind string

// The kinds of text. The zero value is a sentence, which may quote users' text.
const (
	Code   Kind = "code"   // an address, a path or a hash
	Value  Kind = "value"  // an attribute's value, which may be too long to show whole
	Badge  Kind = "badge"  // a severity, an action or the like
	Status Kind = "status" // a [report.Status]
)

// Tone is the colour or weight of a text.
type Tone string

// The tones. Each is also a class of the HTML page.
const (
	Muted   Tone = "note"
	Strong  Tone = "strong"
	Good    Tone = "good"
	Info    Tone = "info"
	Warning Tone = "warning"
	Error   Tone = "error"
)

// SeverityTones gives each severity its tone.
var SeverityTones = map[report.Severity]Tone{report.Error: Error, report.Warning: Warning, report.Info: Info}

// StatusTones gives each status its tone.
var StatusTones = map[report.Status]Tone{
	report.StatusIncomplete: Error, report.StatusError: Error, report.StatusWarning: Warning, report.StatusPartial: Strong, report.StatusOK: Good,
}

// String returns the line as plain text, without its details.
func (t Text) String() string {
	return text.Join(" at ", text.Join(" ", t.Label, t.Content), t.At.String())
}

// Shortened returns the text and its details as a format with little room shows them.
func (t Text) Shortened() Text {
	t.Content, t.Short = cmp.Or(t.Short, t.Content), ""
	t.Details = each(t.Details, Text.Shortened)
	return t
}

// changeDetails describes the pieces of a change to a collection, a JSON string or a text.
func changeDetails(details []report.Detail) Lines {
	texts := values(text.Whole.Details(details)...)
	for i, short := range text.Short.Details(details) {
		texts[i].Short = short
	}
	return texts
}
