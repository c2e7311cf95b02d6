package events

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

var matches = map[fit]report.Match{fitsValue: report.MatchValue, fitsAttribute: report.MatchAttribute, fitsObject: report.MatchObject}

// Report gives each stack its events, and says what the logs cover and what they leave open.
func (s *Search) Report(logs []evidence.AuditLog) {
	hasFailed := slices.ContainsFunc(logs, func(log evidence.AuditLog) bool { return log.Err != nil })
	for _, stack := range s.stacks {
		search := &report.EventSearch{Logs: []report.EventLog{}, Until: stack.until}
		for _, log := range logs {
			search.Logs = append(search.Logs, report.EventLog{
				Source: log.Source, Region: log.Region, Complete: log.Err == nil, From: log.From, To: log.To, Records: log.Records, OtherFiles: log.OtherFiles, More: log.More,
			})
		}
		for _, e := range stack.entries {
			drifted := &stack.out.Drift[e.index]
			for _, found := range e.best {
				found.Match = matches[found.fit]
				drifted.Events = append(drifted.Events, found.Event)
			}
			place := report.Place{Address: drifted.Address, Path: drifted.Path}
			switch {
			case len(e.best) > 0:
			case e.target == nil:
				search.NotSearched = append(search.NotSearched, report.Unattributed{Place: place, Why: "it has no identifier in AWS, GCP or Azure"})
			case hasFailed:
				search.NotSearched = append(search.NotSearched, report.Unattributed{Place: place, Why: "a log was not read in full"})
			default:
				search.NotFound = append(search.NotFound, report.Unattributed{Place: place, Why: s.whyNotCovered(e.target.scope())})
			}
		}
		stack.out.EventSearch = search
	}
}

// whyNotCovered returns "" where the logs have any record from an object's account and region.
func (s *Search) whyNotCovered(at evidence.Scope) string {
	if s.covered[at] {
		return ""
	}
	why := "they have no record from " + string(at.Cloud)
	if at.Account != "" {
		why += " account " + at.Account
	}
	if at.Region != "" {
		why += " in " + at.Region
	}
	return why
}
