package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// LockHeadline sums up a lock file.
func LockHeadline(l *report.Lock) string {
	if l.File == "" {
		return "none to install, so no lock file is needed"
	}
	return report.Count(len(l.Providers), "provider") + " in " + l.File
}

// ignoreStatuses go from the worst down.
var ignoreStatuses = []string{"ineffective", "too-broad", "not-evaluated", "masking", "idle"}

// IgnoresHeadline counts ignore_changes entries by status.
func IgnoresHeadline(ignores []report.Ignore) string {
	counts := map[string]int{}
	for _, ignore := range ignores {
		counts[ignore.Status]++
	}
	var parts []string
	for _, status := range ignoreStatuses {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], strings.ReplaceAll(status, "-", " ")))
		}
	}
	return strings.Join(parts, ", ")
}

// WorstIgnoresFirst orders ignore_changes entries by status.
func WorstIgnoresFirst(ignores []report.Ignore) []report.Ignore {
	return slices.SortedStableFunc(slices.Values(ignores), func(a, b report.Ignore) int {
		return slices.Index(ignoreStatuses, a.Status) - slices.Index(ignoreStatuses, b.Status)
	})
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
