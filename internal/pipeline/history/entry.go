package history

import (
	"slices"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/across"
	"github.com/tfstrata/tfstrata/internal/analysis/diff"
	driftrules "github.com/tfstrata/tfstrata/internal/analysis/drift"
	"github.com/tfstrata/tfstrata/internal/analysis/pending"
	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
)

// entry is the history of one stack during a run.
type entry struct {
	file
	*Observation
	// path is "" where the history is not to be saved.
	path string
	// departed is set where the workspace no longer exists.
	departed bool
}

// record marks each finding as new or ongoing, lists the resolved ones, and returns
// the news at or above a severity. wholeFleet is set where every stack of the run finished.
func (e *entry) record(now time.Time, threshold report.Severity, wholeFleet bool) (events []webhook.Event) {
	tell := func(kind webhook.Kind, r record, exposes string) {
		if r.Rule == "" || !r.Accepted && r.Severity.AtLeast(threshold) {
			events = append(events, webhook.Event{
				Kind: kind, At: now, Stack: e.stack.Name, Workspace: e.stack.Workspace, Rule: r.Rule, Severity: r.Severity,
				Address: e.printed(r.Address), Path: e.printed(r.Path), Exposes: exposes,
			})
		}
	}
	sightings, gone := e.mark(now)
	for i, finding := range e.stack.Findings {
		if finding.History.Status == report.New {
			tell(webhook.NewEvent, e.Findings[i], sightings[i].words())
		}
	}
	e.noteCheck(now)
	complete := len(e.stack.Errors) == 0
	slices.SortStableFunc(gone, func(a, b record) int { return strings.Compare(mergedOrder(a), mergedOrder(b)) })
	for _, r := range gone {
		switch {
		case diff.IsAnomaly(r.Rule): // it told of one event, which nobody has resolved
		case !complete, !e.wasLookedFor(r.Rule), !wholeFleet && across.IsRule(r.Rule):
			e.Findings = append(e.Findings, r) // what was not checked is not resolved
		default:
			tell(webhook.Resolved, r, "")
			e.stack.Resolved = append(e.stack.Resolved, report.Finding{
				Rule: r.Rule, Severity: r.Severity, Address: r.Address, Path: r.Path, Message: "The last run found this, and this run does not.",
				History: &report.Age{Status: report.Resolved, Since: r.Since},
			})
		}
	}
	switch failing := !e.FailingSince.IsZero(); {
	case complete && failing:
		tell(webhook.Recovered, record{}, "")
		e.LastSuccess, e.FailingSince = now, time.Time{}
	case complete:
		e.LastSuccess = now
	case !failing:
		tell(webhook.Failing, record{}, "")
		e.FailingSince = now
	}
	return events
}

// wasLookedFor reports whether this run had the plans that a rule's findings come from.
func (e *entry) wasLookedFor(rule string) bool {
	if pending.IsRule(rule) {
		return e.refreshed && e.stack.Pending != nil || e.quiet && rule != pending.Unapplied.ID
	}
	return e.refreshed || !driftrules.IsChangeRule(rule)
}

// mergedOrder puts the findings across stacks last and by name, where merge can put them too.
func mergedOrder(r record) string {
	if across.IsRule(r.Rule) {
		return r.Rule + " " + r.Address
	}
	return ""
}

// sighting is a finding of this run, on its way to becoming a record.
type sighting struct {
	record
	change
	// places holds the true place, and the former one of an object that moved.
	places []report.Place
	drift  *report.Drift
	// earlier is the record of the same finding in the last run, or nil.
	earlier *record
	// exposesAsBefore is set where the entry has an exposure, of which the last run knew all.
	exposesAsBefore bool
}

// isChange reports whether the finding is a drift entry's own, as opposed to its exposure.
func (s sighting) isChange() bool { return s.drift != nil && s.Rule != report.ExposureRule }

// isUnchanged reports whether the earlier record is of the same value.
func (s sighting) isUnchanged() bool {
	if s.Rule == report.ExposureRule {
		return s.exposesNoMore()
	}
	return sameCheck(s.earlier.Check, s.Check) || s.byElement
}

// words says what an exposure is, and is "" for any other finding.
func (s sighting) words() string {
	if s.drift == nil || s.isChange() {
		return ""
	}
	return s.drift.Exposes
}

// mark gives each finding its age and a record, and also returns the earlier records that were not met again.
func (e *entry) mark(now time.Time) (sightings []sighting, gone []record) {
	sightings = e.sightings()
	gone = match(sightings, e.Findings, e.stored)
	// The same drift under another rule is as old as it was, whether the code or a release changed the verdict.
	reclassified, byValue := map[place]*record{}, map[[2]string]*record{}
	for i, r := range gone {
		if driftrules.IsChangeRule(r.Rule) && r.Rule != report.ExposureRule {
			reclassified[r.place], byValue[[2]string{r.Path, r.Check}] = &gone[i], &gone[i]
		}
	}
	for i, s := range sightings {
		if old := reclassified[s.place]; s.earlier == nil && s.isChange() && old != nil {
			sightings[i].earlier = new(*old)
		}
	}
	linkExposures(sightings)
	e.Findings = make([]record, len(sightings))
	for i, s := range sightings {
		age := &report.Age{Status: report.New, Since: now}
		// One that drifted again, grew worse or lost its acceptance is news.
		if old := s.earlier; old != nil && s.isUnchanged() && s.Severity.Compare(old.Severity) <= 0 && (s.Accepted || !old.Accepted) {
			age = &report.Age{Status: report.Ongoing, Since: old.Since}
		}
		s.Since, e.stack.Findings[i].History = age.Since, age
		if s.isChange() {
			s.drift.History = age
		}
		if s.isChange() && e.path != "" {
			s.Window = e.window(s, byValue, now)
			s.drift.Window = s.Window
		}
		e.Findings[i] = s.record
	}
	return sightings, gone
}

func (e *entry) sightings() []sighting {
	drifted := map[[3]string][]int{}
	for i, d := range e.stack.Drift {
		key := [3]string{d.Rule, d.Address, d.Path}
		drifted[key] = append(drifted[key], i)
		if d.Exposes != "" {
			key[0] = report.ExposureRule
			drifted[key] = append(drifted[key], i)
		}
	}
	sightings := make([]sighting, len(e.stack.Findings))
	for i, f := range e.stack.Findings {
		s, key := &sightings[i], [3]string{f.Rule, f.Address, f.Path}
		s.places = []report.Place{{Address: f.Address, Path: f.Path}}
		if queue := drifted[key]; len(queue) > 0 {
			s.drift, s.change, drifted[key] = &e.stack.Drift[queue[0]], e.changes[queue[0]], queue[1:]
		} else if diff.IsAnomaly(f.Rule) {
			s.check = cut(e.current.Digest, false)
		}
		if s.formerly != "" {
			s.places = append(s.places, report.Place{Address: s.formerly, Path: f.Path})
		}
		s.record = record{Rule: f.Rule, place: e.stored(s.places[0]), Severity: f.Severity, Accepted: f.Accepted != nil, Check: s.check}
		if f.Rule == report.ExposureRule {
			s.Check, s.Exposes = "", s.exposes
		}
	}
	return sightings
}

// match gives each sighting its earlier record, and returns the records that are left.
func match(sightings []sighting, records []record, stored func(report.Place) place) (left []record) {
	type key struct {
		rule string
		place
	}
	open, met := map[key][]*record{}, map[*record]bool{}
	var withheld []*record
	for i, r := range records {
		open[key{r.Rule, r.place}] = append(open[key{r.Rule, r.place}], &records[i])
		if r.withheld() {
			withheld = append(withheld, &records[i])
		}
	}
	for i := range sightings {
		s := &sightings[i]
		for _, at := range s.places {
			// A key may have been no secret in the last run.
			for _, k := range []key{{s.Rule, stored(at)}, {s.Rule, place{Address: at.Address, Path: at.Path}}} {
				if s.earlier == nil && len(open[k]) > 0 {
					s.earlier, met[open[k][0]], open[k] = open[k][0], true, open[k][1:]
				}
			}
		}
	}
	// A withheld key may since have got another number, or ceased to be secret.
	for i := range sightings {
		s := &sightings[i]
		for _, r := range withheld {
			if s.earlier == nil && !met[r] && r.Rule == s.Rule && (r.Key != "" || sameCheck(r.Check, s.Check)) && slices.ContainsFunc(s.places, r.mayBe) {
				s.earlier, met[r] = r, true
			}
		}
	}
	for i, r := range records {
		if !met[&records[i]] {
			left = append(left, r)
		}
	}
	return left
}
