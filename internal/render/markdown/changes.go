package markdown

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (s stack) diff(d *report.Diff) {
	if d.Older != nil && d.Newer != nil {
		section := s.section("Diff", text.ChangesHeadline(d.Changes))
		section.sentences(urgent, "", []string{"older: " + text.Snapshot(*d.Older), "newer: " + text.Snapshot(*d.Newer)})
		changes(section, overview, d.Changes)
	}
	switch {
	case d.Providers == nil:
	case len(d.Providers) == 0:
		s.remark("Providers", text.ProvidersHeadline(d.Providers))
	default:
		table := s.section("Providers", text.ProvidersHeadline(d.Providers)).table("Change", "Provider", "Details")
		for _, change := range d.Providers {
			table.row(overview, prose(change.Action), code(change.Address), lines(code, text.ProviderNotes(change)...))
		}
	}
}

func changes(section *part, r rank, c report.Changes) {
	table := section.table("Change", "Object", "Details")
	for _, object := range c.Objects {
		table.row(r, prose(object.Action), code(text.Object(object.Address, object.Deposed)),
			stacked(lines(prose, text.ObjectNotes(object)...), attributes(object.Attributes...)))
	}
	for _, output := range c.Outputs {
		name := code("output." + output.Path)
		output.Path = "value"
		table.row(r, prose(output.Action), name, attributes(output.AttributeChange))
	}
}

func attributes(all ...report.AttributeChange) string {
	var texts []string
	for _, attribute := range all {
		line, details := text.Attribute(attribute)
		texts = append(append(texts, line), details...)
	}
	return lines(code, texts...)
}

// timeline lists the latest snapshots first, as it is the end that may be left out.
func (s stack) timeline(t *report.Timeline) {
	for _, lineage := range t.Lineages {
		headline := cmp.Or(lineage.Lineage, "(none)") + ", " + report.Count(len(lineage.Steps), "snapshot") + ", latest first"
		if t.Address != "" {
			headline += ", following " + t.Address
		}
		section := s.section("Lineage", headline)
		for i, step := range slices.Backward(lineage.Steps) {
			if t.Address != "" && len(step.Objects)+len(step.Present) == 0 {
				continue
			}
			title := fmt.Sprintf("**serial %s** %s: %d managed", text.Or(step.Serial, "unknown"), code(step.Name), step.Managed)
			if i > 0 {
				title += "; " + prose(text.ChangesHeadline(step.Changes))
			}
			changes(section.add(overview, stacked(title, lines(prose, text.StepNotes(step)...))+"\n\n", ""), minor, step.Changes)
		}
	}
	if t.Skipped > 0 {
		s.remark("Skipped", report.Count(t.Skipped, "file")+" with no state")
	}
}
