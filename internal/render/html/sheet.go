package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

// sheet is one stack's part of the page. Its ID is generated, so that no link
// holds users' text.
type sheet struct {
	*report.Stack
	ID string
	// Groups hold the findings, other than those that are Accepted.
	Groups   []*group
	Accepted []findingRow
	Sections []anchored
}

type kind struct {
	Rule     string
	Severity report.Severity
}

// group is the findings of one rule and severity in one stack.
type group struct {
	kind
	ID     string
	Manual report.Rule
	Rows   []findingRow
}

// Leads reports whether the group goes before all others.
func (g *group) Leads() bool { return g.Rows[0].Leads() }

type findingRow struct {
	report.Finding
	// Class is the class of drift, for a finding about drift.
	Class string
	// OwnFix is set where the finding has a more exact fix than its rule.
	OwnFix bool
}

// FixLines returns the sentence of the fix, and then any lines of code to paste.
func (f findingRow) FixLines() []string { return strings.Split(strings.TrimRight(f.Fix, "\n"), "\n") }

func newSheet(id, command string, stack *report.Stack) *sheet {
	view := section.View{Stack: stack, Detail: section.Full, Command: command}
	s := &sheet{Stack: stack, ID: id, Sections: anchor(id, view.Resolved(), view.Sections(), section.Messages("Notes", section.Minor, stack.Notes))}
	type key struct{ rule, address, path string }
	classes := map[key]string{}
	for _, entry := range stack.Drift {
		classes[key{entry.Rule, entry.Address, entry.Path}] = entry.Class
		if entry.Exposes != "" {
			classes[key{report.ExposureRule, entry.Address, entry.Path}] = entry.Class
		}
	}
	for _, f := range stack.Findings {
		s.add(findingRow{Finding: f, Class: classes[key{f.Rule, f.Address, f.Path}]})
	}
	return s
}

func (s *sheet) add(row findingRow) {
	if row.Accepted != nil {
		s.Accepted = append(s.Accepted, row)
		return
	}
	of := kind{row.Rule, row.Severity}
	at := slices.IndexFunc(s.Groups, func(g *group) bool { return g.kind == of })
	if at < 0 {
		at = len(s.Groups)
		// A merged report can come from a version with rules that this one lacks.
		manual := cmp.Or(report.FindRule(row.Rule), &report.Rule{Summary: row.Rule})
		s.Groups = append(s.Groups, &group{kind: of, ID: fmt.Sprint(s.ID, "-f", at+1), Manual: *manual})
	}
	g := s.Groups[at]
	row.OwnFix = row.Fix != g.Manual.Fix
	g.Rows = append(g.Rows, row)
}
