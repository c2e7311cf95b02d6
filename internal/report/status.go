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

// Conclude puts the findings in order, exposures and then the worst first, and derives
// Complete, Status and Verdict. Call it again after any change to findings or errors.
func (s *Stack) Conclude() {
	slices.SortStableFunc(s.Findings, Finding.Compare)
	counts, accepted := s.Tally()
	var parts []string
	for _, severity := range []Severity{Error, Warning} {
		if counts[severity] > 0 {
			parts = append(parts, Count(counts[severity], string(severity)))
		}
	}
	s.Complete = len(s.Errors) == 0
	s.Status, s.Verdict = s.sumUp(counts, strings.Join(parts, " and "))
	switch pending := s.countPending(); {
	case pending > 0:
		s.Verdict += pendingWords(pending, len(s.Pending))
	case len(s.PendingOutputs) > 0 && len(s.Pending) == 0:
		s.Verdict += "; " + Count(len(s.PendingOutputs), "output") + " to change"
	}
	if accepted > 0 {
		s.Verdict += fmt.Sprintf("; %d accepted", accepted)
	}
}

// countPending counts the changes that no warning in the verdict speaks for.
func (s *Stack) countPending() (n int) {
	for _, p := range s.Pending {
		if p.ByCode() || s.Status.Compare(StatusPartial) >= 0 {
			n++
		}
	}
	return n
}

func pendingWords(counted, planned int) string {
	if counted < planned {
		return "; " + Count(counted, "pending change") + " from the code"
	}
	return "; " + Count(counted, "pending change")
}

// allClear says no more than was asked. Only a normal plan shows that an apply has nothing to do.
func (s *Stack) allClear() string {
	switch {
	case !s.onlyRefreshed():
		return "nothing to act on"
	case len(s.Drift) > 0:
		return "no drift to act on"
	default:
		return "no drift"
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
		return StatusPartial, s.allClear() + " in what was checked" + gaps
	default:
		return StatusOK, s.allClear()
	}
}

// Conclude derives the report's Status and Verdict from its stacks and errors.
func (r *Report) Conclude() {
	r.keepNamesApart()
	if len(r.Stacks) == 1 && len(r.Errors) == 0 {
		r.Status, r.Verdict = r.Stacks[0].Status, r.Stacks[0].Verdict
	} else {
		r.Status, r.Verdict = r.sumUp()
	}
	if skipped := len(r.Unchecked()); skipped > 0 {
		r.Verdict += "; " + Count(skipped, "stack") + " skipped"
		if r.Status == StatusOK {
			r.Status = StatusPartial
		}
	}
}

func (r *Report) sumUp() (status Status, verdict string) {
	counts, pending, planned, allClear := map[Status]int{}, 0, 0, "with nothing to act on"
	for _, stack := range r.Stacks {
		counts[stack.Status]++
		pending, planned = pending+stack.countPending(), planned+len(stack.Pending)
		if stack.onlyRefreshed() {
			allClear = "with no drift to act on"
		}
	}
	status = StatusOK
	var parts []string
	for _, kind := range []struct {
		status Status
		words  string
	}{
		{StatusIncomplete, "did not finish"}, {StatusError, "with errors"}, {StatusWarning, "with warnings"},
		{StatusPartial, allClear + " but not fully checked"}, {StatusOK, allClear},
	} {
		if counts[kind.status] == 0 {
			continue
		}
		parts = append(parts, fmt.Sprint(counts[kind.status], " ", kind.words))
		if len(parts) == 1 {
			status = kind.status
		}
	}
	verdict = strings.TrimSuffix(Count(len(r.Stacks), "stack")+": "+strings.Join(parts, ", "), ": ")
	if pending > 0 {
		verdict += pendingWords(pending, planned)
	}
	if len(r.Errors) > 0 {
		return StatusIncomplete, "the run did not finish; " + verdict
	}
	return status, verdict
}
