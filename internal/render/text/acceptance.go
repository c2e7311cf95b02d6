package text

import (
	"fmt"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
)

const toTheMinute = time.DateOnly + " 15:04 MST"

// Standing says when a finding first appeared and why it is accepted, as far as either applies.
func Standing(age *report.Age, accepted *report.Acceptance) (lines []string) {
	if age != nil && age.Status == report.New {
		lines = append(lines, "new in this run")
	} else if age != nil {
		lines = append(lines, "ongoing since "+age.Since.Format(toTheMinute))
	}
	if accepted != nil && accepted.Expires != "" {
		lines = append(lines, "accepted until "+accepted.Expires+": "+accepted.Reason)
	} else if accepted != nil {
		lines = append(lines, "accepted: "+accepted.Reason)
	}
	return lines
}

// Window says between which runs a change was made, or is "" with no history.
func Window(w *report.Window) string {
	switch {
	case w == nil:
		return ""
	case w.CleanAt.IsZero():
		return "drifted by " + w.DriftedBy.Format(toTheMinute) + "; no clean run is on record"
	default:
		return "clean at " + w.CleanAt.Format(toTheMinute) + ", drifted by " + w.DriftedBy.Format(toTheMinute)
	}
}

// Accept says whether an accept block matched findings, matched none or has expired.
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
