package drift

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
)

var driftExposes = report.Define(report.Rule{
	ID: report.ExposureRule, Severity: report.Error,
	Summary: "A change outside Terraform widens access or removes a protection.",
	Why: "An address range is open to the internet, an action or a principal is a wildcard, a grant is public, or encryption, logging " +
		"or deletion protection is off, and no review has seen it. It is a warning where ignore_changes masks it.",
	Fix: "Find out whether it is meant. If not, undo it now: `tfstrata fix --revert` says how. If so, put it in the code or accept it.",
})

// reportExposures adds a second finding to each entry that exposes something. Those that no apply ends come first.
func reportExposures(c *pass.Context, changes []drift.Change) {
	exposures := c.Exposures()
	var lasting, passing []int
	for _, i := range slices.Sorted(maps.Keys(exposures)) {
		if changes[i].Next == drift.Keeps {
			lasting = append(lasting, i)
		} else {
			passing = append(passing, i)
		}
	}
	for _, i := range slices.Concat(lasting, passing) {
		change, entry, exposure := changes[i], &c.Out.Drift[i], exposures[i]
		exact := !c.Question.NoValues && !exposure.Secret && !c.Secrets().WithholdsDrift(*entry)
		entry.Exposes = exposure.Words(exact) + ", and " + prospect(change, exposure.Remedy())
		finding := c.Report(driftExposes, entry.Address, positionOf(c, change), "%s: %s.", whatHappened(change), entry.Exposes)
		finding.Path = entry.Path
		if change.Class == drift.Masked {
			finding.Severity = report.Warning
		}
	}
}

// prospect says whether the next apply brings a remedy, such as "close it".
func prospect(change drift.Change, remedy string) string {
	switch {
	case change.Next == drift.Keeps && change.MayReset:
		return "the next apply does not plan to " + remedy
	case change.Next == drift.Keeps:
		return "no apply will " + remedy
	case change.Next == drift.Reverts, change.Next == drift.Overwrites && change.Coded != nil:
		return "the next apply will " + remedy
	case change.Next == drift.Creates:
		return "the next apply will create the object again"
	default:
		return outcomePhrases[change.Next]
	}
}
