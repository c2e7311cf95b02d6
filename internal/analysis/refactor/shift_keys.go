package refactor

import (
	"regexp"

	"github.com/tfstrata/tfstrata/internal/report"
)

// proposedKey matches a move that forEachFix writes, with its index and up to its key.
var proposedKey = regexp.MustCompile(`(?m)^(  from = .*\[(\d+)\]\n  to   = .*)\["(?:[^"\\]|\\.)*"\]$`)

// FixWithoutValues returns a finding's fix with placeholders for the for_each keys that were taken from attributes.
func FixWithoutValues(f report.Finding) string {
	if f.Rule != indexShift.ID {
		return f.Fix
	}
	return proposedKey.ReplaceAllString(f.Fix, `${1}["KEY${2}"]`)
}
