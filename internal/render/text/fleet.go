package text

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
)

// StackNote says in a few words what a stack's counts leave out.
func StackNote(s *report.Stack) string {
	news := 0
	for _, finding := range s.Findings {
		if finding.History != nil && finding.History.Status == report.New {
			news++
		}
	}
	_, accepted := s.Tally()
	var parts []string
	for _, part := range []struct {
		n     int
		words string
	}{{news, "new"}, {len(s.Resolved), "resolved"}, {accepted, "accepted"}, {len(s.NotChecked), "not checked"}} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprint(part.n, " ", part.words))
		}
	}
	return strings.Join(parts, ", ")
}

// Standing says since when a finding is known and why it is accepted, if either is so.
func Standing(age *report.Age, accepted *report.Acceptance) (lines []string) {
	if age != nil && age.Status == report.New {
		lines = append(lines, "new in this run")
	} else if age != nil {
		lines = append(lines, "ongoing since "+age.Since.Format(time.DateOnly+" 15:04 MST"))
	}
	if accepted != nil && accepted.Expires != "" {
		lines = append(lines, "accepted until "+accepted.Expires+": "+accepted.Reason)
	} else if accepted != nil {
		lines = append(lines, "accepted: "+accepted.Reason)
	}
	return lines
}

// Accept says what became of an accept block.
func Accept(a report.Accept) string {
	switch a.Status {
	case report.AcceptExpired:
		return fmt.Sprintf("%s expired after %s (%s)", a.Position, a.Expires, a.Reason)
	case report.AcceptUnused:
		return fmt.Sprintf("%s is unused in this run (%s)", a.Position, a.Reason)
	default:
		return fmt.Sprintf("%s accepts %s (%s)", a.Position, report.Count(a.Matches, "finding"), a.Reason)
	}
}

// WorstStacksFirst orders stacks by status.
func WorstStacksFirst(stacks []*report.Stack) []*report.Stack {
	return slices.SortedStableFunc(slices.Values(stacks), func(a, b *report.Stack) int { return a.Status.Compare(b.Status) })
}

// SeverityCount writes how many findings of a severity a stack has. None in a
// run that did not finish is not known to be none.
func SeverityCount(s *report.Stack, severity report.Severity) string {
	counts, _ := s.Tally()
	if !s.Complete && counts[severity] == 0 {
		return "?"
	}
	return fmt.Sprint(counts[severity])
}

// StaleAccepts says what became of each accept block that accepts nothing.
func StaleAccepts(accepts []report.Accept) (lines []string) {
	for _, accept := range accepts {
		if accept.Status != report.AcceptUsed {
			lines = append(lines, Accept(accept))
		}
	}
	return lines
}
