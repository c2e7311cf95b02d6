package html

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
)

// sheet is one stack's part of the page. Its ID is made here, so that users'
// text stands in no link.
type sheet struct {
	*report.Stack
	ID string
	// Groups hold the findings, other than those that are Accepted.
	Groups    []*group
	Accepted  []findingRow
	DriftRows []driftRow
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

type findingRow struct {
	report.Finding
	// Class is that of the drift that the finding is about, if any.
	Class string
	// OwnFix is set where the finding has a more exact fix than its rule.
	OwnFix bool
}

type driftRow struct {
	report.Drift
	// At is where the code sets the attribute or declares its resource.
	At report.Position
}

func newSheet(id string, stack *report.Stack) *sheet {
	s := &sheet{Stack: stack, ID: id}
	type subject struct{ rule, address, path string }
	classes, positions := map[subject]string{}, map[subject]report.Position{}
	for _, entry := range stack.Drift {
		classes[subject{entry.Rule, entry.Address, entry.Path}] = entry.Class
	}
	for _, finding := range stack.Findings {
		about := subject{finding.Rule, finding.Address, finding.Path}
		positions[about] = finding.Position
		s.add(findingRow{Finding: finding, Class: classes[about]})
	}
	for _, entry := range stack.Drift {
		s.DriftRows = append(s.DriftRows, driftRow{entry, positions[subject{entry.Rule, entry.Address, entry.Path}]})
	}
	slices.SortStableFunc(s.DriftRows, func(a, b driftRow) int { return b.Severity.Compare(a.Severity) })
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

// DriftChecked tells no drift from no look at it, which a template cannot.
func (s *sheet) DriftChecked() bool { return s.Drift != nil }
