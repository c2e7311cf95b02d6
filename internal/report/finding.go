package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Severity says how much a finding matters.
type Severity string

// The severities. Never is only a threshold, which no finding reaches.
const (
	Info    Severity = "info"
	Warning Severity = "warning"
	Error   Severity = "error"
	Never   Severity = "never"
)

// Severities lists them from the lowest up.
var Severities = []Severity{Info, Warning, Error, Never}

// Compare orders severities from the lowest up.
func (s Severity) Compare(other Severity) int {
	return cmp.Compare(slices.Index(Severities, s), slices.Index(Severities, other))
}

// AtLeast reports whether s reaches a threshold.
func (s Severity) AtLeast(threshold Severity) bool { return s.Compare(threshold) >= 0 }

// Finding is something that can fail a run. It never holds an attribute's value.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Address  string   `json:"address"`
	Path     string   `json:"path,omitempty"`
	Message  string   `json:"message"`
	// Fix is a sentence. Code to paste, if any, follows it on further lines.
	Fix string `json:"fix"`
	Position
	// Related lists the other objects that the finding covers.
	Related  []string    `json:"related,omitempty"`
	Accepted *Acceptance `json:"accepted,omitempty"`
	History  *Age        `json:"history,omitempty"`
	// Value is a digest of the drifted value. It is for the history, which
	// stores a part of it, and is never printed.
	Value string `json:"-"`
}

// Counts reports whether a finding fails a run with the given threshold.
func (f Finding) Counts(threshold Severity) bool {
	return f.Accepted == nil && f.Severity.AtLeast(threshold)
}

// Tally counts a stack's findings by severity, and those that are accepted apart.
func (s *Stack) Tally() (counts map[Severity]int, accepted int) {
	counts = map[Severity]int{}
	for _, finding := range s.Findings {
		if finding.Accepted != nil {
			accepted++
		} else {
			counts[finding.Severity]++
		}
	}
	return counts, accepted
}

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

// Count writes a number with a noun that takes an s in the plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins the first few names, and counts the rest.
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Texts prints each element of a list. The result is never nil, so that JSON
// shows an empty list.
func Texts[T fmt.Stringer](list []T) []string {
	texts := make([]string, len(list))
	for i, element := range list {
		texts[i] = element.String()
	}
	return texts
}

// String returns file:line, or "" where there is no position.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}
