package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Status is the worst that can be said of a stack.
type Status string

// The statuses, from the worst down.
const (
	StatusIncomplete Status = "incomplete"
	StatusError      Status = "error"
	StatusWarning    Status = "warning"
	StatusPartial    Status = "partial" // nothing found, but something not checked
	StatusOK         Status = "ok"
)

// Compare orders statuses from the worst down.
func (s Status) Compare(other Status) int {
	order := []Status{StatusIncomplete, StatusError, StatusWarning, StatusPartial, StatusOK}
	return cmp.Compare(slices.Index(order, s), slices.Index(order, other))
}

// Conclude puts the findings in order, worst first, and derives Complete,
// Status and Verdict. Call it again after any change to findings or errors.
func (s *Stack) Conclude() {
	slices.SortStableFunc(s.Findings, func(a, b Finding) int { return b.Severity.Compare(a.Severity) })
	counts, accepted := s.Tally()
	var parts []string
	for _, severity := range []Severity{Error, Warning} {
		if counts[severity] > 0 {
			parts = append(parts, Count(counts[severity], string(severity)))
		}
	}
	s.Complete = len(s.Errors) == 0
	s.Status, s.Verdict = s.sumUp(counts, strings.Join(parts, " and "))
	if accepted > 0 {
		s.Verdict += fmt.Sprintf("; %d accepted", accepted)
	}
}

func (s *Stack) sumUp(counts map[Severity]int, found string) (Status, string) {
	gaps := ""
	if len(s.NotChecked) > 0 {
		gaps = fmt.Sprintf("; %s not checked", Count(len(s.NotChecked), "thing"))
	}
	switch {
	case !s.Complete && found != "":
		return StatusIncomplete, "the run did not finish; " + found + " in what it reached"
	case !s.Complete:
		return StatusIncomplete, "the run did not finish, so nothing is known to be clean"
	case counts[Error] > 0:
		return StatusError, found + gaps
	case counts[Warning] > 0:
		return StatusWarning, found + gaps
	case gaps != "":
		return StatusPartial, "nothing to act on in what was checked" + gaps
	default:
		return StatusOK, "nothing to act on"
	}
}

// Conclude derives the report's Status and Verdict from its stacks and errors.
func (r *Report) Conclude() {
	if len(r.Stacks) == 1 && len(r.Errors) == 0 {
		r.Status, r.Verdict = r.Stacks[0].Status, r.Stacks[0].Verdict
		return
	}
	counts := map[Status]int{}
	for _, stack := range r.Stacks {
		counts[stack.Status]++
	}
	r.Status = StatusOK
	var parts []string
	for _, kind := range []struct {
		status Status
		words  string
	}{
		{StatusIncomplete, "did not finish"}, {StatusError, "with errors"}, {StatusWarning, "with warnings"},
		{StatusPartial, "with nothing to act on but not fully checked"}, {StatusOK, "with nothing to act on"},
	} {
		if counts[kind.status] == 0 {
			continue
		}
		parts = append(parts, fmt.Sprint(counts[kind.status], " ", kind.words))
		if len(parts) == 1 {
			r.Status = kind.status
		}
	}
	r.Verdict = strings.TrimSuffix(Count(len(r.Stacks), "stack")+": "+strings.Join(parts, ", "), ": ")
	if len(r.Errors) > 0 {
		r.Status, r.Verdict = StatusIncomplete, "the run did not finish; "+r.Verdict
	}
}
