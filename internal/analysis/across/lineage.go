package across

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
)

var sharedLineage = report.Define(report.Rule{
	ID: "shared-lineage", Severity: report.Error,
	Summary: "Two stacks have states with the same lineage.",
	Why: "Either both use one backend key, and each apply destroys what the other made, or one state is a copy, " +
		"and Terraform will not notice if it is pushed over the other.",
	Fix: "Give each stack its own backend key. If a state was split by copying, check that no object is in both.",
})

func init() { register(sharedLineage, compareLineages) }

func lineageOf(s *report.Stack) string {
	if s.State == nil || s.State.Lineage == nil {
		return ""
	}
	return *s.State.Lineage
}

func lineageClaims(s *report.Stack) []report.Claim {
	if lineageOf(s) == "" {
		return nil
	}
	return []report.Claim{claim(s, sharedLineage, "", lineageOf(s))}
}

func compareLineages(group []*report.Claim, find finder) {
	var titles []string
	for _, c := range group {
		titles = append(titles, c.Title())
	}
	for i, c := range group {
		find(c, "Its state has the same lineage as that of %s: they share one state, or one is a copy.", report.List(slices.Concat(titles[:i], titles[i+1:]), 5))
	}
}
