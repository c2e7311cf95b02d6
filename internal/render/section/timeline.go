package section

import (
	"cmp"
	"fmt"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func timeline(v View) []Section {
	t := v.Timeline
	if t == nil {
		return nil
	}
	sections := when(v.Detail == Full || t.URL != "", []Section{{
		Name: NameTimeline, Title: "Timeline",
		Headline: text.Join(" ", t.Address, when(t.URL != "", either(t.Address != "", "in ", "")+t.URL+", in the order of writing")),
		Lead:     "Saved copies of the state, oldest first, each with what changed since the one before.",
	}})
	isCompared := false // a store's versions are compared across lineages
	for _, lineage := range t.Lineages {
		s := Section{Title: "Lineage " + cmp.Or(lineage.Lineage, "(none)"), Chronological: true}
		withNews := 0
		for i, step := range lineage.Steps {
			hasNews := t.Address == "" || len(step.Objects)+len(step.Present) > 0 || step.Content != ""
			if hasNews {
				withNews++
			}
			if hasNews || v.Detail == Full {
				s.Blocks = append(s.Blocks, snapshot(v, step, either(t.URL != "", isCompared, i > 0)))
			}
			isCompared = isCompared || step.Content == ""
		}
		s.Headline = report.Count(len(lineage.Steps), either(t.URL != "", "write", "snapshot")) + when(t.Address != "", fmt.Sprintf(", %d of them changing %s", withNews, t.Address))
		sections = append(sections, s)
	}
	skipped := when(t.Skipped > 0, notes("Skipped "+report.Count(t.Skipped, "file")+" with no state."))
	return append(sections, ifContent(Section{Blocks: []Block{skipped}})...)
}

// snapshot describes one step of a lineage. The first has nothing to be compared with.
func snapshot(v View, step report.Step, isCompared bool) Section {
	isGood := v.Timeline.LastGood != nil && v.Timeline.LastGood.Version == step.VersionID && step.Serial != nil
	about := join(
		lines("", Error, when(step.Harm != "", "bad write: "+harmWords[step.Harm])),
		lines("", Good, when(isGood, "the last good version"), when(step.Restores, "restores what was lost")),
		notes(
			when(v.Detail == Full && step.Content == "", snapshotOrigin(step.SnapshotInfo)),
			when(step.Commit != "", "committed at "+step.Time),
			when(step.Writer != "", "written by "+step.Writer),
			when(step.Repeats != "", "a copy of version "+step.Repeats),
			when(len(step.Copies) > 0, "same as "+report.List(step.Copies, either(step.VersionID != "", 1, 3))),
			missingSerials(step),
			when(step.Fork, "fork: the snapshot before has the same serial"),
			when(len(step.Present) > 0, "already holds "+report.List(step.Present, 10)),
		))
	headline := fmt.Sprint(step.Managed, " managed") + when(isCompared, "; "+text.ChangesHeadline(step.Changes))
	if step.Content != "" {
		headline = cmp.Or(step.Why, when(step.Serial != nil, step.Content))
	}
	if v.Detail == Full { // where the rest is folded
		headline = text.Join("; ", when(step.Harm != "", "bad write"), when(isGood, "last good"), headline)
	}
	return Section{
		Title:     text.Join("  ", either(step.Serial != nil, "serial "+valueOr(step.Serial, ""), step.Content), when(step.Commit == "", step.Time), step.Name),
		Prominent: true, Headline: headline, Blocks: []Block{about, changes(step.Changes, Minor)},
	}
}

func missingSerials(step report.Step) string {
	switch {
	case step.Gap == 0 || step.Serial == nil:
		return ""
	case step.Gap == 1:
		return fmt.Sprint("gap: no snapshot of serial ", *step.Serial-1)
	default:
		return fmt.Sprintf("gap: no snapshot of serials %d to %d", *step.Serial-step.Gap, *step.Serial-1)
	}
}
