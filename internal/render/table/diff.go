package table

import (
	"cmp"
	"fmt"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (p *page) diff(d *report.Diff) {
	if d.Older != nil && d.Newer != nil {
		p.heading("Diff", text.ChangesHeadline(d.Changes))
		p.hanging("  older  ", faint, text.Snapshot(*d.Older))
		p.hanging("  newer  ", faint, text.Snapshot(*d.Newer))
		if len(d.Objects)+len(d.Outputs) > 0 {
			p.WriteString("\n")
		}
		p.changes(2, d.Changes)
	}
	if d.Providers == nil {
		return
	}
	p.heading("Providers", text.ProvidersHeadline(d.Providers))
	limited(p, d.Providers, func(change report.ProviderChange) {
		p.action(2, change.Action, change.Address)
		limited(p, text.ProviderNotes(change), func(note string) { p.paragraph(2+actionWidth+gap, plain, note) })
	})
}

const actionWidth = 10

var actionStyles = map[string]style{
	"added": green, "removed": red, "replaced": yellow, "deposed": yellow, "downgraded": yellow, "hashes-replaced": red,
}

func (p *page) action(indent int, action, subject string) {
	p.hanging(fmt.Sprintf("%*s%-*s ", indent, "", actionWidth-1, action), actionStyles[action], subject)
}

func (p *page) changes(indent int, changes report.Changes) {
	inner := indent + actionWidth + gap
	limited(p, changes.Objects, func(object report.ObjectChange) {
		p.action(indent, object.Action, text.Object(object.Address, object.Deposed))
		for _, note := range text.ObjectNotes(object) {
			p.valueLine(inner, note)
		}
		limited(p, object.Attributes, func(change report.AttributeChange) { p.attribute(inner, change) })
	})
	limited(p, changes.Outputs, func(output report.OutputChange) {
		p.action(indent, output.Action, "output."+output.Path)
		if output.Path = "value"; output.Sensitive || cmp.Or(output.Before, output.After) != nil {
			p.attribute(inner, output.AttributeChange)
		}
	})
}

func (p *page) attribute(indent int, change report.AttributeChange) {
	line, details := text.Attribute(change)
	p.valueLine(indent, line)
	limited(p, details, func(detail string) { p.valueLine(indent+gap, detail) })
}

// valueLine keeps one large value from filling the screen. JSON has all of it.
func (p *page) valueLine(indent int, content string) {
	for _, line := range wrap(runewidth.Truncate(content, 6*width, "…"), width-indent, true) {
		fmt.Fprintf(p, "%*s%s\n", indent, "", line)
	}
}
