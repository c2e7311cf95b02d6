package section

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// WorstFirst orders stacks by status. Within a status those with an exposure lead, then
// those with the most errors, and then those with the most warnings.
func WorstFirst(stacks []*report.Stack) []*report.Stack {
	counts, leads := map[*report.Stack]map[report.Severity]int{}, map[*report.Stack]bool{}
	for _, s := range stacks {
		counts[s], _ = s.Tally()
		leads[s] = slices.ContainsFunc(s.Findings, report.Finding.Leads)
	}
	return slices.SortedStableFunc(slices.Values(stacks), func(a, b *report.Stack) int {
		return cmp.Or(a.Status.Compare(b.Status), report.CompareLead(leads[a], leads[b]),
			counts[b][report.Error]-counts[a][report.Error], counts[b][report.Warning]-counts[a][report.Warning])
	})
}

// SharedGaps takes out of a fleet what every one of its stacks did not check, to be said once.
// It returns copies of the stacks, the worst first.
func SharedGaps(stacks []*report.Stack) (shared []Section, rest []*report.Stack) {
	// stacksWith counts the stacks, from the first on, that all have a gap.
	stacksWith := map[string]int{}
	for i, s := range stacks {
		for _, gap := range s.NotChecked {
			if stacksWith[gap] == i {
				stacksWith[gap]++
			}
		}
	}
	isShared := func(gap string) bool { return len(stacks) > 1 && stacksWith[gap] == len(stacks) }
	for _, s := range WorstFirst(stacks) {
		own := *s
		own.NotChecked = slices.DeleteFunc(slices.Clone(s.NotChecked), isShared)
		rest = append(rest, &own)
	}
	var gaps []string
	if len(stacks) > 0 {
		gaps = slices.DeleteFunc(slices.Clone(stacks[0].NotChecked), func(gap string) bool { return !isShared(gap) })
	}
	return Messages("Not checked in any stack", Severe, gaps), rest
}

// StackAnchor returns the HTML id of the stack at an index of [WorstFirst].
func StackAnchor(index int) string { return fmt.Sprint("s", index+1) }

var statusPriorities = map[report.Status]Priority{
	report.StatusIncomplete: Vital, report.StatusError: Vital, report.StatusWarning: Severe, report.StatusPartial: Urgent,
}

// Fleet has a row for each stack, the worst first.
func Fleet(stacks []*report.Stack) Table {
	table := Table{Columns: []Column{
		{Title: "Status", Width: 10}, {Title: "Stack", Width: 42, Address: true}, {Title: "Errors", Width: 7, Numeric: true},
		{Title: "Warnings", Width: 8, Numeric: true}, {Title: "Info", Width: 7, Numeric: true}, {Title: "Note"},
	}}
	for i, s := range WorstFirst(stacks) {
		counts, accepted := s.Tally()
		count := func(severity report.Severity) Lines {
			if !s.Complete && counts[severity] == 0 {
				return plain("?") // a run that did not finish may have missed some
			}
			return plain(fmt.Sprint(counts[severity]))
		}
		r := row(lines(Status, StatusTones[s.Status], string(s.Status)), Lines{{Content: s.DisplayName(), Kind: Code, Anchor: StackAnchor(i)}},
			count(report.Error), count(report.Warning), count(report.Info), stackNote(s, accepted))
		r.Priority, r.Filter.Stack = statusPriorities[s.Status], StackAnchor(i)
		table.Rows = append(table.Rows, r)
	}
	return table
}

// stackNote counts what the columns of severities leave out. Its exposures say why a stack leads one with more errors.
func stackNote(s *report.Stack, accepted int) Lines {
	exposed, fresh := 0, 0
	for _, f := range s.Findings {
		if f.Leads() {
			exposed++
		}
		if f.History != nil && f.History.Status == report.New {
			fresh++
		}
	}
	return notes(text.Join(", ", text.Some(exposed, "exposed"), text.Some(fresh, "new"), text.Some(len(s.Resolved), "resolved"),
		text.Some(len(s.Pending), "pending"), text.Some(accepted, "accepted"), text.Some(len(s.NotChecked), "not checked")))
}
