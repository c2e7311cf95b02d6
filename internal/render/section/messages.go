package section

import (
	"cmp"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Messages lists errors, notes or the like under a title, if there are any.
func Messages(title string, priority Priority, messages []string) []Section {
	items := each(messages, func(message string) Row { return item(plain(text.OneLine(message))) })
	return ifContent(Section{Title: title, Priority: priority, Prominent: true, Blocks: []Block{Table{Rows: items}}})
}

// New lists what there is to act on that the run before did not have, where older findings would hide it.
func (v View) New() []Section {
	var items []Row
	isAmongOlder := false
	for _, f := range v.Findings {
		switch {
		case f.History == nil || !f.Counts(report.Warning):
		case f.History.Status == report.New:
			items = append(items, item(plain(string(f.Severity)), code(f.Rule, f.Address, f.Path)))
		default:
			isAmongOlder = true
		}
	}
	return when(isAmongOlder, ifContent(Section{Title: "New since the last run", Headline: strconv.Itoa(len(items)), Blocks: []Block{Table{Rows: items}}}))
}

// Resolved lists the findings of the run before that are gone.
func (v View) Resolved() []Section {
	items := each(v.Stack.Resolved, func(f report.Finding) Row { return item(code(f.Rule, f.Address, f.Path)) })
	return ifContent(Section{
		Title: "Resolved since the last run", Headline: when(v.Detail > Brief, strconv.Itoa(len(items))),
		Priority: Minor, Blocks: []Block{Table{Rows: items}},
	})
}

// OfRun describes what belongs to no single stack, apart from errors.
func OfRun(r *report.Report, detail Detail) []Section {
	skipped := each(r.Skipped, func(folder report.Skipped) string { return folder.Name + ": " + folder.Reason })
	return append(Messages("Skipped", Severe, skipped), acceptBlocks(r.Accepts, detail)...)
}

// acceptBlocks lists the accept blocks that accept nothing, and in the full view all of them.
func acceptBlocks(accepts []report.Accept, detail Detail) []Section {
	var stale []string
	table := Table{Columns: []Column{{Title: "Status", Width: 10}, {Title: "Rule"}, {Title: "Expires", Width: 12}}}
	for _, a := range accepts {
		status := badge(when(a.Status != report.AcceptUsed, Warning), string(a.Status))
		table.Rows = append(table.Rows, row(status, plain(text.Accept(a)), plain(cmp.Or(a.Expires, "never"))))
		if a.Status != report.AcceptUsed {
			stale = append(stale, text.Accept(a))
		}
	}
	if detail < Full {
		return Messages("Accept blocks to tidy up", Minor, stale)
	}
	return ifContent(Section{
		Title: "Acceptance rules", Blocks: []Block{table},
		Lead: "The owners accept findings by rules in their settings file. This is what each rule did in this run.",
	})
}
