package table

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (p *page) timeline(t *report.Timeline) {
	for _, lineage := range t.Lineages {
		steps, headline := lineage.Steps, report.Count(len(lineage.Steps), "snapshot")
		if t.Address != "" {
			steps = slices.DeleteFunc(slices.Clone(steps), func(step report.Step) bool { return len(step.Objects)+len(step.Present) == 0 })
			headline += fmt.Sprintf(", %d with news of %s", len(steps), t.Address)
		}
		p.heading("Lineage "+cmp.Or(lineage.Lineage, "(none)"), headline)
		// The latest steps matter most, so it is the first that are left out.
		early := len(steps) - p.shown(len(steps))
		p.leftOut(early)
		for _, step := range steps[early:] {
			p.step(step, step.Name == lineage.Steps[0].Name)
		}
	}
	if t.Skipped > 0 {
		p.WriteString("\n")
		p.paragraph(0, faint, "Skipped "+report.Count(t.Skipped, "file")+" with no state.")
	}
}

func (p *page) step(step report.Step, first bool) {
	p.WriteString("\n")
	p.paragraph(2, bold, fmt.Sprintf("serial %s  %s", text.Or(step.Serial, "unknown"), step.Name))
	summary := fmt.Sprint(step.Managed, " managed")
	if !first {
		summary += "; " + text.ChangesHeadline(step.Changes)
	}
	for _, note := range append([]string{summary}, text.StepNotes(step)...) {
		p.paragraph(4, faint, note)
	}
	p.changes(4, step.Changes)
}
