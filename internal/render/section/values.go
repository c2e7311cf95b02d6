package section

import "github.com/tfstrata/tfstrata/internal/report"

// Values returns the function that gives a finding about drift its class, and says what its attribute was and is.
func (v View) Values() func(report.Finding) (class string, change Lines) {
	entriesOf := v.EntriesOf()
	return func(f report.Finding) (class string, change Lines) {
		for _, entry := range entriesOf(f) {
			class = entry.Class
			if entry.Path != "" {
				change = append(change, driftText(*entry))
			}
		}
		return class, change
	}
}
