package report

import (
	"cmp"
	"slices"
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

// Finding is something that can fail a run. It never holds an attribute's value,
// but for the port or the service that an exposure names.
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
}

// Counts reports whether a finding fails a run with the given threshold.
func (f Finding) Counts(threshold Severity) bool {
	return f.Accepted == nil && f.Severity.AtLeast(threshold)
}

// Compare orders findings as every report does: exposures, and then the worst first.
func (f Finding) Compare(other Finding) int {
	return cmp.Or(CompareLead(f.Leads(), other.Leads()), other.Severity.Compare(f.Severity))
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
