package markdown

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (s stack) drift() {
	var noise []report.Place
	if s.Noise != nil {
		noise = s.Noise.Items
	}
	if len(s.Drift)+len(noise) == 0 {
		s.remark("Drift", text.DriftHeadline(s.Stack))
		return
	}
	section := s.section("Drift", text.DriftHeadline(s.Stack))
	entries := slices.Clone(s.Drift)
	slices.SortStableFunc(entries, func(a, b report.Drift) int { return b.Severity.Compare(a.Severity) })
	table := section.table("Severity", "Class", "Attribute", "Recorded → actual", "Next apply")
	for _, entry := range entries {
		verdict := prose(entry.Verdict)
		if mask := entry.MaskedBy; mask != nil {
			verdict = stacked(verdict, joined(" at ", code("ignore_changes: "+mask.Rule), code(mask.String())))
		}
		table.row(rankOf(entry.Severity, entry.Accepted), prose(string(entry.Severity)), prose(entry.Class),
			lines(code, text.Object(entry.Address, entry.Deposed), entry.Path), change(entry),
			stacked(verdict, lines(prose, text.Standing(entry.History, entry.Accepted)...)))
	}
	list := section.list("In spelling only")
	for _, at := range noise {
		list.item(background, code(at.Address+" "+at.Path))
	}
}

func change(entry report.Drift) string {
	details := text.Details(entry.Details)
	switch {
	case len(details) > 0 && text.AgainstCode(entry):
		return stacked("against the code:", lines(code, details...))
	case len(details) > 0:
		return lines(code, details...)
	case entry.Path == "" || entry.Sensitive:
		return prose(text.Change(entry))
	default:
		return code(text.Change(entry))
	}
}

func (s stack) ignores() {
	if len(s.Ignores) == 0 {
		return
	}
	table := s.section("ignore_changes", text.IgnoresHeadline(s.Ignores)).table("Status", "Resource", "Rule", "Note")
	for _, ignore := range text.WorstIgnoresFirst(s.Ignores) {
		table.row(background, prose(ignore.Status), code(ignore.Address),
			joined(" at ", code(ignore.Rule), code(ignore.String())), lines(prose, text.IgnoreNotes(ignore)...))
	}
}
