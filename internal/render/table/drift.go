package table

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// drift writes the entries of one kind, below a title for each thing that the next apply does to them.
// Exposures differ too much to share one.
func (p *page) drift(k kind, items []item) {
	verdict := func(it item) string {
		if k.rule == report.ExposureRule {
			return ""
		}
		return it.drift.Verdict
	}
	for _, sameFix := range section.GroupBy(items, func(it item) string { return it.Fix }) {
		p.WriteString("\n")
		limited(p, section.GroupBy(sameFix, verdict), func(group []item) {
			p.kindTitle(k, verdict(group[0]))
			p.entries(group, verdict(group[0]))
		})
		p.nextStep(gap, sameFix[0].Fix)
	}
}

// masked writes the drift that ignore_changes hides, each entry beside its rule.
func (p *page) masked(items []item) {
	if len(items) == 0 {
		return
	}
	groups := section.GroupBy(items, func(it item) string { return it.drift.Verdict })
	usual := slices.MaxFunc(groups, func(a, b []item) int { return len(a) - len(b) })[0].drift.Verdict
	p.WriteString("\n")
	p.kindTitle(kind{rule: maskedRule, severity: report.Info}, usual)
	p.entries(items, usual)
}

// entries writes drift by object. Their title has said a verdict, which is not repeated.
func (p *page) entries(items []item, said string) {
	objects := section.GroupBy(items, func(it item) string { return text.Object(it.Address, it.drift.Deposed) })
	items = slices.Concat(objects...)
	var object string
	limited(p, items, func(it item) {
		if next := text.Object(it.Address, it.drift.Deposed); next != object {
			object = next
			p.objectOf(it)
		}
		p.entry(it, said)
	})
}

func (p *page) objectOf(it item) {
	var position, id string
	if it.drift.MaskedBy == nil || it.drift.MaskedBy.Position != it.Position {
		position = it.String()
	}
	if it.drift.ID != "" {
		id = "id " + it.drift.ID
	}
	p.WriteString(p.subject(text.Object(it.Address, it.drift.Deposed), position, id) + "\n")
}

func (p *page) entry(it item, said string) {
	change, about := section.DriftEntry(it.Finding, *it.drift)
	p.change(2*gap, it.drift.Class, change.Shortened())
	for _, line := range about {
		if line.Content != said {
			p.paragraph(3*gap, styles[line.Tone], line.String())
		}
	}
}
