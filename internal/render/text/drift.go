package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// DriftHeadline sums up the drift of a stack.
func DriftHeadline(s *report.Stack) string {
	urgent := 0
	for _, entry := range s.Drift {
		if entry.Severity.AtLeast(report.Warning) && entry.Accepted == nil {
			urgent++
		}
	}
	headline := fmt.Sprintf("%d to act on, %d for information", urgent, len(s.Drift)-urgent)
	if len(s.Drift) == 0 && s.Complete {
		headline = "none"
	} else if len(s.Drift) == 0 {
		headline = "none in what the run reached"
	}
	if s.Noise != nil && s.Noise.Count > 0 {
		headline += fmt.Sprintf("; %s in spelling only, such as null for {}", report.Count(s.Noise.Count, "difference"))
	}
	return headline
}

// AgainstCode reports whether an entry's details start from the code, and not from state.
func AgainstCode(entry report.Drift) bool {
	return entry.Absorbed || entry.Remembered && entry.Code != nil
}

// Change writes both sides of an entry, or as much as the report may say of them.
func Change(entry report.Drift) string {
	switch {
	case entry.Path == "":
		return "the object is gone"
	case entry.Sensitive:
		return "changed " + report.Redacted
	case entry.Recorded == nil && entry.Actual == nil:
		return "changed"
	case entry.Absorbed:
		return Value(entry.Code) + " in the code, " + Value(entry.Actual) + " in reality"
	}
	change := Value(entry.Recorded) + " → " + Value(entry.Actual)
	if entry.Remembered {
		change = "still " + Value(entry.Actual)
	}
	if entry.Code != nil && entry.Code.JSON != nil && Value(entry.Code) != Value(entry.Recorded) {
		change += ", " + Value(entry.Code) + " in the code"
	}
	return change
}

// IgnoreNotes says what to write in a rule's place, and what was not compared under it.
func IgnoreNotes(ignore report.Ignore) []string {
	var notes []string
	if len(ignore.Instead) > 0 {
		notes = append(notes, "write ["+strings.Join(ignore.Instead, ", ")+"]")
	} else if ignore.Reason != "" {
		notes = append(notes, ignore.Reason)
	}
	var paths []string
	for _, gap := range ignore.NotEvaluated {
		paths = append(paths, gap.Path)
	}
	if len(paths) > 0 {
		slices.Sort(paths)
		notes = append(notes, "not evaluated: "+report.List(slices.Compact(paths), 3)+" ("+ignore.NotEvaluated[0].Why+")")
	}
	return notes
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
