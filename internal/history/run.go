package history

import (
	"context"
	"fmt"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/webhook"
)

// Run is one run's use of the history.
type Run struct {
	Now time.Time
	// Threshold is the lowest severity that is worth an alert.
	Threshold report.Severity
	// Hook may be nil.
	Hook *webhook.Hook
	// Judge settles a stack's severities and acceptances, once all its findings are in.
	Judge func(index int, stack *report.Stack)
}

// Update compares a report with the history, saves it, and sends one alert if
// there is news. What fails is recorded in the report.
func (s *Store) Update(ctx context.Context, r *report.Report, run Run) {
	var owing []*Entry
	var events []webhook.Event
	for i, stack := range r.Stacks {
		entry, err := s.Load(stack)
		if err != nil {
			stack.Errors = append(stack.Errors, err.Error())
		}
		entry.CompareState()
		run.Judge(i, stack)
		if news := entry.Record(run.Now, run.Threshold); run.Hook != nil {
			entry.Owe(news)
		}
		if stack.Run != nil {
			stack.Run.LastSuccess = entry.LastSuccess
		}
		if err := entry.Save(); err != nil {
			stack.Errors = append(stack.Errors, err.Error())
		}
		if len(entry.Undelivered) > 0 {
			owing, events = append(owing, entry), append(events, entry.Undelivered...)
		}
	}
	if run.Hook == nil || len(events) == 0 {
		return
	}
	if err := run.Hook.Send(ctx, events); err != nil {
		r.Errors = append(r.Errors, fmt.Sprintf("the alert was not delivered, as %s: check the webhook; the next run sends it", err))
		return
	}
	for _, entry := range owing {
		entry.Undelivered = nil
		if err := entry.Save(); err != nil {
			r.Errors = append(r.Errors, err.Error())
		}
	}
}
