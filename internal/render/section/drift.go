package section

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func drift(v View) []Section {
	if v.Drift == nil {
		return nil
	}
	isExposed := v.Leading()
	var table Table
	switch v.Detail {
	case Brief: // a terminal shows each entry with its finding
	case Full:
		table = sideBySide(worstObjectsFirst(v.Drift, isExposed), v.Findings)
	case Standard:
		columns := []Column{{Title: "Severity", Width: 10}, {Title: "Class", Width: 12}, {Title: "Attribute: recorded → actual", Address: true}}
		table = Table{Subject: "Object", Columns: columns, Rows: each(worstObjectsFirst(v.Drift, isExposed), compactDrift)}
	}
	sections := []Section{{
		Name: "Drift", Title: "Drift", Headline: driftHeadline(v.Stack, isExposed), Priority: Urgent, Inventory: true, Blocks: []Block{table},
		Lead: "Changes that did not come through Terraform" +
			when(len(v.Drift) > 0, ": what the code asks for, what Terraform last recorded, and what is really there") + ".",
	}}
	if v.Noise == nil {
		return sections
	}
	noise := each(v.Noise.Items, func(at report.Place) Row { return item(code(at.Address, at.Path)) })
	return append(sections, ifContent(Section{
		Title: "Noise", Headline: when(v.Detail > Brief, "differences in spelling only"), Priority: Urgent,
		Blocks: []Block{Table{Priority: Background, Rows: noise}},
	})...)
}

func driftHeadline(s *report.Stack, isExposed func(report.Drift) bool) string {
	urgent := 0
	for _, entry := range s.Drift {
		if entry.CallsForAction() || isExposed(entry) {
			urgent++
		}
	}
	headline := fmt.Sprintf("%d to act on, %d for information", urgent, len(s.Drift)-urgent)
	if len(s.Drift) == 0 {
		headline = "none" + when(!s.Complete, " in what the run reached")
	}
	if s.Noise != nil && s.Noise.Count > 0 {
		headline += fmt.Sprintf("; %s in spelling only, such as null for {}", report.Count(s.Noise.Count, "difference"))
	}
	return headline
}

// worstObjectsFirst keeps the entries of an object together, and sorts the objects by their worst entry.
// Those with an exposure come first.
func worstObjectsFirst(entries []report.Drift, isExposed func(report.Drift) bool) []report.Drift {
	worst, leads := map[string]report.Severity{}, map[string]bool{}
	for _, entry := range entries {
		leads[entry.Address] = leads[entry.Address] || isExposed(entry)
		if entry.Severity.Compare(worst[entry.Address]) > 0 {
			worst[entry.Address] = entry.Severity
		}
	}
	return slices.SortedStableFunc(slices.Values(entries), func(a, b report.Drift) int {
		return cmp.Or(report.CompareLead(leads[a.Address], leads[b.Address]), worst[b.Address].Compare(worst[a.Address]))
	})
}

// objectID names the real object, where the report has its id.
func objectID(entry report.Drift) Lines {
	return when(entry.ID != "", Lines{{Label: "id", Content: entry.ID, Kind: Code}})
}

// standing says how old drift is, when it was made and why it is accepted.
func standing(age *report.Age, window *report.Window, accepted *report.Acceptance) Lines {
	return notes(slices.Concat(text.Standing(age, nil), []string{text.Window(window)}, text.Standing(nil, accepted))...)
}

// compactDrift puts the change and all that is known of it in one cell.
func compactDrift(entry report.Drift) Row {
	about := join(Lines{driftText(entry)}, maskOf(entry), plain(entry.Verdict), lines("", Strong, entry.Exposes), standing(entry.History, entry.Window, entry.Accepted))
	subject := Lines{{Content: text.Object(entry.Address, entry.Deposed), Kind: Code, Details: objectID(entry)}}
	return Row{
		Subject: subject, Priority: PriorityOf(entry.Severity, entry.Accepted),
		Cells: []Lines{badge(SeverityTones[entry.Severity], string(entry.Severity)), plain(entry.Class), about},
	}
}

// DriftEntry describes an entry as one of its findings shows it: the change, and then what is known of it.
func DriftEntry(f report.Finding, entry report.Drift) (change Text, about Lines) {
	about = join(plain(entry.Verdict), plain(entry.Exposes))
	if f.Rule == report.ExposureRule {
		own := when(entry.CallsForAction(), fmt.Sprintf("also %s %s: %s", entry.Severity, entry.Rule, entry.Verdict))
		about = join(lines("", Strong, entry.Exposes), likeliestCaller(entry), notes(own))
	}
	return driftText(entry), join(maskOf(entry), about, standing(f.History, entry.Window, f.Accepted))
}

// driftText names the attribute that drifted, and says how.
func driftText(entry report.Drift) Text {
	if entry.Path == "" {
		return Text{Content: "the object is gone"}
	}
	return Text{
		Label: entry.Path + ":", Content: driftChange(entry, text.Whole), Short: driftChange(entry, text.Short), Kind: Value, Details: changeDetails(entry.Details),
	}
}

// maskOf names the ignore_changes entry that hides drift, if one does.
func maskOf(entry report.Drift) Lines {
	if entry.MaskedBy == nil {
		return nil
	}
	return Lines{{Label: "ignore_changes:", Content: entry.MaskedBy.Rule, Kind: Code, At: entry.MaskedBy.Position}}
}

// driftChange writes the old and the new value, unless they are withheld. If
// details follow, it only marks those that compare reality with the code instead of state.
func driftChange(entry report.Drift, length text.Length) string {
	switch {
	case len(entry.Details) > 0:
		return when(entry.Absorbed || entry.Remembered && entry.Code != nil, "against the code")
	case entry.Sensitive:
		return "changed " + report.Redacted
	case entry.Recorded == nil && entry.Actual == nil:
		return "changed"
	}
	desired, actual := length.Contrast(entry.Code, entry.Actual)
	if entry.Absorbed {
		return desired + " in the code, " + actual + " in reality"
	}
	change := "still " + actual
	if !entry.Remembered {
		change = length.Change(entry.Recorded, entry.Actual)
	}
	if entry.Code != nil && entry.Code.JSON != nil && text.Value(entry.Code) != text.Value(entry.Recorded) {
		change += ", " + desired + " in the code"
	}
	return change
}

// sideBySide gives the code's value, the recorded value and the actual value a column each.
func sideBySide(entries []report.Drift, findings []report.Finding) Table {
	type key struct{ rule, address, path string }
	positions := map[key]report.Position{}
	for _, f := range findings {
		positions[key{f.Rule, f.Address, f.Path}] = f.Position
	}
	return Table{
		Columns: []Column{
			{Title: "Severity, class", Width: 10}, {Title: "Code", Width: 18}, {Title: "Recorded", Width: 18},
			{Title: "Actual", Width: 18}, {Title: "Next apply"},
		},
		Rows: each(entries, func(entry report.Drift) Row {
			return fullDrift(entry, positions[key{entry.Rule, entry.Address, entry.Path}])
		}),
	}
}

// fullDrift describes an entry in full. If the code's value is not known, it points
// to where the code sets the attribute or declares its resource.
func fullDrift(entry report.Drift, at report.Position) Row {
	severity := either(entry.Accepted != nil, "accepted", entry.Severity)
	desired := notes(either(at.File != "", "see "+at.String(), "–"))
	if entry.Code != nil {
		desired = values(text.Value(entry.Code))
	} else if entry.MaskedBy != nil {
		desired = notes("not known")
	}
	recorded, actual := values(text.Value(entry.Recorded)), lines(Value, Strong, text.Value(entry.Actual))
	if entry.Path == "" {
		recorded, actual = plain("exists"), lines("", Strong, "gone")
	} else if entry.Recorded == nil && entry.Actual == nil {
		recorded, actual = notes("withheld"), notes("withheld")
	}
	verdict := join(plain(entry.Verdict), lines("", Strong, entry.Exposes), standing(entry.History, entry.Window, entry.Accepted))
	var footer Lines
	if mask := entry.MaskedBy; mask != nil {
		footer = Lines{{Label: "Masked by", Content: cmp.Or(mask.Source, mask.Rule), Kind: Code, At: mask.Position}}
	}
	footer = join(footer, when(len(entry.Details) > 0, Lines{{Details: changeDetails(entry.Details)}}))
	for _, effect := range entry.Effects {
		verb := either(effect.NextApply == "unknown", "changes", effect.NextApply)
		footer = append(footer, Text{Label: "The next apply also " + verb, Content: effect.Address + " " + effect.Argument, Kind: Code})
	}
	return Row{
		Subject: join(badge(SeverityTones[severity], string(severity)), code(text.Object(entry.Address, entry.Deposed)),
			lines(Code, Strong, entry.Path), when(len(entry.Twins) > 0, notes("also at "+report.List(entry.Twins, 3))), objectID(entry)),
		Cells:  []Lines{notes(entry.Class), desired, recorded, actual, verdict},
		Footer: footer, Filter: Filter{Severity: string(severity), Class: entry.Class, Keywords: entry.Rule},
	}
}
