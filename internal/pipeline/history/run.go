package history

import (
	"context"
	"fmt"
	"time"

	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Run is one run's use of the history.
type Run struct {
	Now time.Time
	// Threshold is the lowest severity that is worth an alert. A run that is
	// never to fail has only its alerts, and sends them from warning up.
	Threshold report.Severity
	// Hook may be nil.
	Hook *webhook.Hook
	// AllWorkspaces is set where the report has every workspace of its stacks.
	AllWorkspaces bool
	// Judge settles a stack's severities and acceptances, once all its findings are in.
	Judge func(index int, stack *report.Stack)
}

// Update compares a report with the history, saves it, and sends one alert if
// there is news. What fails is recorded in the report. It adds a stack for each
// workspace that vanished, and returns for each the index of one with the same code.
func (s *Store) Update(ctx context.Context, r *report.Report, run Run) (peers []int) {
	var owing []*Entry
	keep := func(entry *Entry) {
		if news := entry.Record(run.Now, run.Threshold); run.Hook != nil {
			entry.Owe(news)
		}
		if err := entry.Save(); err != nil {
			entry.stack.Errors = append(entry.stack.Errors, err.Error())
		}
		if len(entry.Undelivered) > 0 {
			owing = append(owing, entry)
		}
	}
	if run.Threshold == report.Never {
		run.Threshold = report.Warning
	}
	s.ambiguous = ambiguousPaths(r.Stacks)
	for _, entry := range s.endedOutages(r.Stacks) {
		keep(entry)
	}
	for i, stack := range r.Stacks {
		entry, err := s.Load(stack)
		if err != nil {
			stack.Errors = append(stack.Errors, err.Error())
		}
		entry.CompareState()
		run.Judge(i, stack)
		if keep(entry); stack.Run != nil {
			stack.Run.LastSuccess = entry.LastSuccess
		}
	}
	if run.AllWorkspaces && s.dir != "" {
		for _, gone := range s.departures(r.Stacks) {
			if gone.close() {
				run.Judge(gone.peer, gone.stack)
				r.Stacks, peers = append(r.Stacks, gone.stack), append(peers, gone.peer)
			}
			keep(gone.Entry)
		}
	}
	if run.Hook != nil && len(owing) > 0 {
		s.alert(ctx, r, run.Hook, owing)
	}
	return peers
}

// alert sends all that is owed in one message.
func (s *Store) alert(ctx context.Context, r *report.Report, hook *webhook.Hook, owing []*Entry) {
	var events []webhook.Event
	for _, entry := range owing {
		events = append(events, entry.Undelivered...)
	}
	if err := hook.Send(ctx, events); err != nil {
		then := "the next run sends it"
		if s.dir == "" {
			then = "with --history, the next run would send it"
		}
		r.Errors = append(r.Errors, fmt.Sprintf("the alert was not delivered, as %s: check the webhook; %s", err, then))
		return
	}
	for _, entry := range owing {
		entry.Undelivered = nil
		if err := entry.Save(); err != nil {
			r.Errors = append(r.Errors, err.Error())
		}
	}
}

func ambiguousPaths(stacks []*report.Stack) map[string]bool {
	names, ambiguous := map[string]string{}, map[string]bool{}
	for _, stack := range stacks {
		if name, seen := names[stack.Path]; seen && name != stack.Name {
			ambiguous[stack.Path] = true
		}
		names[stack.Path] = stack.Name
	}
	return ambiguous
}

// endedOutages returns the histories of the stacks that once failed before their
// workspaces were known, and now get further. Such a failure stands under no
// workspace, where no later run would end it, and the next would be no news.
func (s *Store) endedOutages(stacks []*report.Stack) (entries []*Entry) {
	reached := map[string]bool{}
	for _, stack := range stacks {
		reached[stack.Name] = reached[stack.Name] || stack.Workspace != "" && len(stack.Errors) == 0
	}
	for _, stack := range stacks {
		if !reached[stack.Name] {
			continue
		}
		reached[stack.Name] = false
		entry, err := s.Load(&report.Stack{Name: stack.Name})
		if err == nil && len(entry.Findings) == 0 && (!entry.FailingSince.IsZero() || len(entry.Undelivered) > 0) {
			entries = append(entries, entry)
		}
	}
	return entries
}
