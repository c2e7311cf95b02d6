package section

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// ignoreStatuses go from the worst down.
var ignoreStatuses = []string{"ineffective", "too-broad", "not-evaluated", "masking", "idle"}

var ignoreMeanings = map[string]string{
	"ineffective":   "It cannot work as written.",
	"too-broad":     "It hides more than it needs to.",
	"not-evaluated": "The code's value is not known.",
	"masking":       "It hides a difference now.",
	"idle":          "Reality matches the code.",
}

func ignoreChanges(v View) []Section {
	if len(v.Ignores) == 0 {
		return nil
	}
	full := v.Detail == Full
	table := Table{
		Priority: Background,
		Columns:  []Column{{Title: "Status", Width: 13}, {Title: "Resource", Width: 40, Address: true}, {Title: "Rule"}},
	}
	counts := map[string]int{}
	for _, ignore := range slices.SortedStableFunc(slices.Values(v.Ignores), worstIgnoreFirst) {
		counts[ignore.Status]++
		faulty := ignore.Status == "ineffective" || ignore.Status == "too-broad"
		status := badge(when(full && faulty, Warning), strings.ReplaceAll(ignore.Status, "-", " "))
		effect := join(plain(ignoreMeanings[ignore.Status]), when(len(ignore.Masks) > 0, notes("masks "+report.List(ignore.Masks, 5))))
		rule := join(Lines{{Content: ignore.Rule, Kind: Code, Tone: Strong, At: ignore.Position}}, when(full, effect), ignoreNotes(ignore))
		table.Rows = append(table.Rows, row(status, code(ignore.Address), rule))
	}
	headline := each(ignoreStatuses, func(status string) string {
		return text.Some(counts[status], strings.ReplaceAll(status, "-", " "))
	})
	return []Section{{
		Name: NameIgnoreRules, Title: either(full, "Ignore rules", "ignore_changes"), Headline: text.Join(", ", headline...),
		Lead:     "Each `ignore_changes` entry tells Terraform to leave a setting alone. Whoever changes that setting, no plan shows it.",
		Priority: Urgent, Blocks: []Block{table},
		Inventory: v.Drift != nil || v.State != nil, // with the code alone, it is what was asked for
	}}
}

func worstIgnoreFirst(a, b report.Ignore) int {
	return slices.Index(ignoreStatuses, a.Status) - slices.Index(ignoreStatuses, b.Status)
}

// ignoreNotes says what to write in an entry's place, and what was not compared under it.
func ignoreNotes(ignore report.Ignore) Lines {
	advice := ignore.Reason
	if len(ignore.Instead) > 0 {
		advice = "write [" + strings.Join(ignore.Instead, ", ") + "]"
	}
	if len(ignore.NotEvaluated) == 0 {
		return notes(advice)
	}
	paths := each(ignore.NotEvaluated, func(gap report.Gap) string { return gap.Path })
	slices.Sort(paths)
	return notes(advice, "not evaluated: "+report.List(slices.Compact(paths), 3)+" ("+ignore.NotEvaluated[0].Why+")")
}
