package section

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

var pendingActions = []string{"destroy", "replace", "update", "create", "forget", "import"}

var pendingTones = map[string]Tone{"destroy": Error, "replace": Warning}

func pending(v View) []Section {
	if v.Pending == nil {
		return nil
	}
	counts := map[string]int{}
	for _, p := range v.Pending {
		counts[p.Action]++
	}
	parts := each(pendingActions, func(action string) string { return text.Some(counts[action], "to "+action) })
	outputs := when(len(v.PendingOutputs) > 0, report.Count(len(v.PendingOutputs), "output")+" to change")
	entries := slices.SortedStableFunc(slices.Values(v.Pending), func(a, b report.Pending) int {
		return slices.Index(pendingActions, a.Action) - slices.Index(pendingActions, b.Action)
	})
	shown := min(len(entries), cmp.Or(v.MaxRows, len(entries)))
	table := Table{
		Subject: "Object", LeftOut: len(entries) - shown, Rows: each(entries[:shown], pendingRow),
		Columns: []Column{{Title: "Action", Width: 10}, {Title: "Cause", Width: 12}, {Title: "What and why", Address: true}},
	}
	return []Section{{
		Name: "Pending", Title: "Pending", Priority: Normal, Inventory: true,
		Headline: cmp.Or(text.Join(", ", append(parts, outputs)...), "none") + when(!v.Complete, " in what the run reached"),
		Lead:     "Every change that the next apply will make, and where it comes from.",
		Blocks:   []Block{table, when(outputs != "", Lines{{Label: "Outputs:", Content: report.List(v.PendingOutputs, 10), Kind: Code}})},
	}}
}

func pendingRow(p report.Pending) Row {
	var causes []string
	var about Lines
	for _, c := range p.Causes() {
		if !slices.Contains(causes, c.Cause) {
			causes = append(causes, c.Cause)
		}
		paths := when(len(c.Paths) > 0, when(c.Forces, "forced by ")+report.List(c.Paths, 5))
		about = join(about, plain(text.Join(": ", paths, c.Verdict)))
	}
	return Row{
		Subject: code(text.Object(p.Address, p.Deposed)),
		Cells:   []Lines{badge(pendingTones[p.Action], p.Action), plain(causes...), about},
	}
}
