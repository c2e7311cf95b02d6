package report

import (
	"slices"
	"strings"
)

// An entry of [Stack.NotChecked] reads "what: why". These are the openings of the entries whose why is the
// error of another program, and so can hold any value. A report that was read back has only the text to tell them by.
const (
	GapOfTrialPlan = "the plan with "
	GapOfStateLock = "whether the state is locked"
	GapOfBaseUnit  = "the unit as it was at "
	GapOfUnitReads = "which stacks it reads"
)

// QuotesAnother reports whether an entry of [Stack.NotChecked] is one of those.
func QuotesAnother(gap string) bool {
	openings := []string{GapOfTrialPlan, GapOfStateLock, GapOfBaseUnit, GapOfUnitReads}
	return slices.ContainsFunc(openings, func(opening string) bool { return strings.HasPrefix(gap, opening) })
}
