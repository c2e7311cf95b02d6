package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/compare"
)

// maxUndelivered keeps a receiver that is down for good from filling the disk.
const maxUndelivered = 10_000

// Entry is the history of one stack during a run.
type Entry struct {
	file
	stack *report.Stack
	// path is "" where the history is not to be saved.
	path string
}

// CompareState adds the findings on how the state differs from the last run's.
func (e *Entry) CompareState() {
	then, now := e.State, e.stack.Baseline
	find := func(rule *report.Rule, format string, args ...any) {
		e.stack.Findings = append(e.stack.Findings, rule.Finding("", report.Position{}, format, args...))
	}
	if then != nil && now.Absent {
		find(rules.StateVanished, "An earlier run saw serial %d with %s. Now there is no state.", then.Serial, report.Count(then.Managed, "managed instance"))
	}
	if now.Digest == "" {
		return
	}
	if e.State = &now; then == nil {
		return
	}
	summary := func(b report.Baseline) compare.Summary {
		return compare.Summary{Lineage: b.Lineage, Serial: b.Serial, Digest: b.Digest, Managed: b.Managed}
	}
	for _, anomaly := range compare.Judge(summary(*then), summary(now)) {
		switch anomaly {
		case compare.LineageChanged:
			find(rules.LineageChanged, "The last run saw lineage %s, and this one %s.", then.Lineage, now.Lineage)
		case compare.SerialRollback:
			find(rules.SerialRollback, "The last run saw serial %d, and this one %d.", then.Serial, now.Serial)
		case compare.SerialConflict:
			find(rules.SerialConflict, "Serial %d has other content than in the last run.", now.Serial)
		case compare.Shrunk:
			find(rules.StateShrunk, "The last run saw %d managed instances, and this one %d.", then.Managed, now.Managed)
		}
		e.stack.Findings[len(e.stack.Findings)-1].Value = now.Digest
	}
}

// happenings are the rules whose findings tell of one event. They are gone by the
// next run, which does not mean that anyone resolved them.
var happenings = []string{rules.LineageChanged.ID, rules.SerialRollback.ID, rules.SerialConflict.ID, rules.StateShrunk.ID}

type place struct{ rule, address, path string }

// Record marks each finding as new or ongoing, lists the resolved ones, and
// returns the news at or above a severity.
func (e *Entry) Record(now time.Time, threshold report.Severity) (events []webhook.Event) {
	tell := func(kind webhook.Kind, r record) {
		if r.Rule == "" || !r.Accepted && r.Severity.AtLeast(threshold) {
			events = append(events, webhook.Event{
				Kind: kind, At: now, Stack: e.stack.Name, Workspace: e.stack.Workspace, Rule: r.Rule, Severity: r.Severity, Address: r.Address, Path: r.Path,
			})
		}
	}
	e.adoptKeys()
	earlier := e.Findings
	seen := e.mark(now)
	for i, finding := range e.stack.Findings {
		if finding.History.Status == report.New {
			tell(webhook.NewEvent, e.Findings[i])
		}
	}
	complete := len(e.stack.Errors) == 0
	e.keepTraces(complete && !e.stack.Unrefreshed)
	for i, r := range earlier {
		switch {
		case seen[i] || slices.Contains(happenings, r.Rule):
		case !complete, e.stack.Unrefreshed && rules.OnDrift(r.Rule): // what was not checked is not resolved
			e.Findings = append(e.Findings, r)
		default:
			tell(webhook.Resolved, r)
			e.stack.Resolved = append(e.stack.Resolved, report.Finding{
				Rule: r.Rule, Severity: r.Severity, Address: r.Address, Path: r.Path, Message: "The last run found this, and this run does not.",
				History: &report.Age{Status: report.Resolved, Since: r.Since},
			})
		}
	}
	switch failing := !e.FailingSince.IsZero(); {
	case complete && failing:
		tell(webhook.Recovered, record{})
		e.LastSuccess, e.FailingSince = now, time.Time{}
	case complete:
		e.LastSuccess = now
	case !failing:
		tell(webhook.Failing, record{})
		e.FailingSince = now
	}
	return events
}

// mark gives each finding its age and a record, and returns which of the earlier
// records were met again.
func (e *Entry) mark(now time.Time) (seen map[int]bool) {
	earlier, open := e.Findings, map[place][]int{}
	for i, r := range earlier {
		open[place{r.Rule, r.Address, r.Path}] = append(open[place{r.Rule, r.Address, r.Path}], i)
	}
	entries := map[place]*report.Drift{}
	for i, entry := range e.stack.Drift {
		entries[place{entry.Rule, entry.Address, entry.Path}] = &e.stack.Drift[i]
	}
	byElements := map[report.Place]bool{}
	for _, trace := range e.stack.Traces {
		byElements[trace.Place] = len(trace.Added) > 0
	}
	seen, e.Findings = map[int]bool{}, []record{}
	for i := range e.stack.Findings {
		finding := &e.stack.Findings[i]
		at := place{finding.Rule, finding.Address, finding.Path}
		entry := cmp.Or(entries[at], &report.Drift{})
		r := record{Rule: at.rule, Address: at.address, Path: at.path, Severity: finding.Severity, Accepted: finding.Accepted != nil, Since: now}
		r.Check = cut(finding.Value, entry.Sensitive)
		if len(open[at]) == 0 && finding.Formerly != "" {
			at.address = finding.Formerly
		}
		finding.History = &report.Age{Status: report.New, Since: now}
		if indexes := open[at]; len(indexes) > 0 {
			old := earlier[indexes[0]]
			seen[indexes[0]], open[at] = true, indexes[1:]
			// One that drifted again, grew worse or lost its acceptance is news.
			// Siblings come and go around a remembered element, and change the check.
			same := sameCheck(old.Check, r.Check) || entry.Remembered && byElements[report.Place{Address: r.Address, Path: r.Path}]
			if same && r.Severity.Compare(old.Severity) <= 0 && (r.Accepted || !old.Accepted) {
				r.Since, finding.History = old.Since, &report.Age{Status: report.Ongoing, Since: old.Since}
			}
		}
		e.Findings, entry.History = append(e.Findings, r), finding.History
	}
	return seen
}

// Owe adds to the events that a receiver has yet to get.
func (e *Entry) Owe(events []webhook.Event) {
	e.Undelivered = append(e.Undelivered, events...)
	e.Undelivered = e.Undelivered[max(0, len(e.Undelivered)-maxUndelivered):]
}
