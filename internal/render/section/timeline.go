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
	sections := when(v.Detail == Full, []Section{{
		Name: "Timeline", Title: "Timeline", Headline: when(t.Address != "", "of "+t.Address),
		Lead: "Saved copies of the state, oldest first, each with what changed since the one before.",
	}})
	for _, lineage := range t.Lineages {
		s := Section{Title: "Lineage " + cmp.Or(lineage.Lineage, "(none)"), Chronological: true}
		withNews := 0
		for i, step := range lineage.Steps {
			hasNews := t.Address == "" || len(step.Objects)+len(step.Present) > 0
			if hasNews {
				withNews++
			}
			if hasNews || v.Detail == Full {
				s.Blocks = append(s.Blocks, snapshot(v, step, i == 0))
			}
		}
		s.Headline = report.Count(len(lineage.Steps), "snapshot") + when(t.Address != "", fmt.Sprintf(", %d with news of %s", withNews, t.Address))
		sections = append(sections, s)
	}
	skipped := when(t.Skipped > 0, notes("Skipped "+report.Count(t.Skipped, "file")+" with no state."))
	return append(sections, ifContent(Section{Blocks: []Block{skipped}})...)
}

// snapshot describes one step of a lineage. The first has nothing to be compared with.
func snapshot(v View, step report.Step, first bool) Section {
	about := notes(
		when(v.Detail == Full, snapshotOrigin(step.SnapshotInfo)),
		when(step.Time != "", "committed at "+step.Time),
		when(len(step.Copies) > 0, "same as "+report.List(step.Copies, 3)),
		missingSerials(step),
		when(step.Fork, "fork: the snapshot before has the same serial"),
		when(len(step.Present) > 0, "already holds "+report.List(step.Present, 10)),
	)
	return Section{
		Title: "serial " + valueOr(step.Serial, "unknown") + "  " + step.Name, Prominent: true,
		Headline: fmt.Sprint(step.Managed, " managed") + when(!first, "; "+text.ChangesHeadline(step.Changes)),
		Blocks:   []Block{about, changes(step.Changes, Minor)},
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
