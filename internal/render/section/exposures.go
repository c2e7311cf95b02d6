package section

import (
	"cmp"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Exposures lists the drift that widens access or removes a protection, in all stacks. It leads the report.
func Exposures(r *report.Report) []Section {
	rows := each(report.Exposures(r.Stacks...), func(e report.Exposure) Row {
		object := join(code(text.Join(" ", text.Object(e.Address, e.Entry.Deposed), e.Path)), when(len(r.Stacks) > 1 || r.Shard != nil,
			Lines{{Label: "in", Content: e.Stack.DisplayName(), Kind: Code}}))
		about := join(lines("", Strong, cmp.Or(e.Entry.Exposes, e.Message)), objectID(e.Entry), likeliestCaller(e.Entry), maskOf(e.Entry))
		exposed := row(badge(SeverityTones[e.Severity], string(e.Severity)), object, join(about, standing(e.History, e.Entry.Window, nil)))
		exposed.Filter = Filter{Severity: string(e.Severity), Class: e.Entry.Class, Keywords: e.Rule}
		return exposed
	})
	columns := []Column{{Title: "Severity", Width: 9}, {Title: "Object", Width: 30}, {Title: "What is exposed"}}
	return ifContent(Section{
		Name: "Exposed", Title: "Exposed by drift", Headline: strconv.Itoa(len(rows)), Priority: Severe, Prominent: true,
		Lead:   "Changes that did not come through Terraform, and that widen access or remove a protection.",
		Blocks: []Block{Table{Columns: columns, Outline: true, Rows: rows}},
	})
}
