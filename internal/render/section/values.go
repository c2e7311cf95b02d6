package section

import "github.com/tfstrata/tfstrata/internal/report"

// Values returns the function that gives a finding about drift its class, and says what its attribute was and is.
func (v View) Values() func(report.Finding) (class string, change Lines) {
	type key struct{ rule, address, path string }
	entries := map[key][]report.Drift{} // a deposed object has the address of the current one
	for _, entry := range v.Drift {
		rules := append([]string{entry.Rule}, when(entry.Exposes != "", []string{report.ExposureRule})...)
		for _, rule := range rules {
			at := key{rule, entry.Address, entry.Path}
			entries[at] = append(entries[at], entry)
		}
	}
	return func(f report.Finding) (class string, change Lines) {
		for _, entry := range entries[key{f.Rule, f.Address, f.Path}] {
			class = entry.Class
			if entry.Path != "" {
				change = append(change, driftText(entry))
			}
		}
		return class, change
	}
}
