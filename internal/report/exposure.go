package report

import "slices"

// ExposureRule is the rule whose findings lead a report.
const ExposureRule = "drift-exposes"

// Leads reports whether a finding goes before all others: an exposure that is
// neither accepted nor made mere information by the settings.
func (f Finding) Leads() bool { return f.Rule == ExposureRule && f.Counts(Warning) }

// Exposure is a finding that leads the report, with what it is about.
type Exposure struct {
	Finding
	Stack *Stack
	Entry Drift
}

// Exposures returns those of some stacks, the worst first.
func Exposures(stacks ...*Stack) (all []Exposure) {
	for _, s := range stacks {
		entries := map[Place]Drift{}
		for _, entry := range s.Drift {
			if entry.Exposes != "" {
				entries[Place{entry.Address, entry.Path}] = entry
			}
		}
		for _, f := range s.Findings {
			if f.Leads() {
				all = append(all, Exposure{f, s, entries[Place{f.Address, f.Path}]})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Exposure) int { return b.Severity.Compare(a.Severity) })
	return all
}

// Leading returns the test of whether one of a stack's drift entries has an exposure that leads the report.
func (s *Stack) Leading() func(Drift) bool {
	places := map[Place]bool{}
	for _, f := range s.Findings {
		if f.Leads() {
			places[Place{f.Address, f.Path}] = true
		}
	}
	return func(entry Drift) bool { return entry.Exposes != "" && places[Place{entry.Address, entry.Path}] }
}

// CompareLead orders what leads a report before what does not.
func CompareLead(aLeads, bLeads bool) int {
	switch {
	case aLeads == bLeads:
		return 0
	case aLeads:
		return -1
	default:
		return 1
	}
}
