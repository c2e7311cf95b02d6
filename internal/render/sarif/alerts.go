package sarif

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Code scanning lists results and nothing else, so what is missing from a log has to be
// a result too. These rules belong to the format: no report holds a finding of them.
var (
	runIncomplete = &report.Rule{
		ID: "run-incomplete", Severity: report.Error,
		Summary: "tfstrata could not finish checking.",
		Why:     "Findings may be missing from this log, so an alert that it closes may not be fixed.",
		Fix:     "Mend the cause, and run tfstrata again.",
	}
	resultsLeftOut = &report.Rule{
		ID: "results-left-out", Severity: report.Warning,
		Summary: "The run has more findings than code scanning takes.",
		Why:     "GitHub keeps 5,000 results of a run, and takes 10 MB of gzip. The least severe findings are left out of this log.",
		Fix:     "See them all with --format json or html, or upload fewer stacks at a time, each part in a category of its own.",
	}
)

// wholeRun stands for the stack of an alert that is about none. It lies at the root of the repository.
var wholeRun = &report.Stack{}

func findRule(id string) *report.Rule {
	for _, rule := range []*report.Rule{report.FindRule(id), runIncomplete, resultsLeftOut} {
		if rule != nil && rule.ID == id {
			return rule
		}
	}
	return &report.Rule{
		ID: id, Severity: report.Warning, Summary: id,
		Why: "This rule is from a later release of tfstrata than the one that wrote the log.",
		Fix: "Upgrade tfstrata to see its help.",
	}
}

// alerts returns the exposures, and then the rest from the worst down. Accepted findings are
// left out, because code scanning ignores a suppression and would open an alert for each.
func alerts(r *report.Report) []alert {
	all := failure(wholeRun, r.Errors)
	for _, s := range r.Stacks {
		all = append(all, failure(s, s.Errors)...)
	}
	for _, s := range r.Stacks {
		seen := occurrences{}
		for _, f := range s.Findings {
			// An accepted finding takes its number too, or its twin would get another fingerprint.
			a := seen.alert(s, f)
			if f.Accepted == nil {
				all = append(all, a)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b alert) int { return a.Compare(b.Finding) })
	return all
}

// failure returns one alert for all of a stack's errors, or none.
func failure(s *report.Stack, errors []string) []alert {
	if len(errors) == 0 {
		return nil
	}
	f := runIncomplete.Finding("", report.Position{}, "The run did not finish: %s", text.OneLine(strings.Join(errors, "; ")))
	return []alert{occurrences{}.alert(s, f)}
}

// leftOut counts the alerts for which there is no room.
func leftOut(rest []alert) alert {
	counts, stacks := map[report.Severity]int{}, map[*report.Stack]bool{}
	for _, a := range rest {
		counts[a.Severity]++
		stacks[a.stack] = true
	}
	var parts []string
	for _, severity := range []report.Severity{report.Error, report.Warning, report.Info} {
		if counts[severity] > 0 {
			parts = append(parts, report.Count(counts[severity], level(severity)))
		}
	}
	return occurrences{}.alert(wholeRun, resultsLeftOut.Finding("", report.Position{},
		"Left out, as code scanning would not take them: %s, in %s.", strings.Join(parts, " and "), report.Count(len(stacks), "stack")))
}
