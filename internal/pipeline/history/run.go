package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/publish/webhook"
	"github.com/tfstrata/tfstrata/internal/report"
)

// maxUndelivered keeps a receiver that is down for good from filling the disk.
const maxUndelivered = 10_000

// Run is one run's use of the history. Nothing counts as seen until [Run.Commit].
type Run struct {
	store   *Store
	entries []*entry
	// claims is what a shard of an audit remembers, to be written to claimsPath.
	claims     claimLog
	claimsPath string
}

// Compare starts a run, and adds to each stack the findings on how its state differs
// from the last run's. What fails is recorded in the stack.
func (s *Store) Compare(observations []*Observation) *Run {
	s.ambiguous = ambiguousPaths(observations)
	r := &Run{store: s, entries: s.endedOutages(observations)}
	for _, o := range observations {
		e, err := s.load(o.stack)
		if err != nil {
			o.stack.Errors = append(o.stack.Errors, err.Error())
		}
		e.Observation = o
		e.compareState()
		r.entries = append(r.entries, e)
	}
	return r
}

// Record gives every finding its age, once severities and acceptances are settled.
// Where there is a hook, the news at or above the threshold is owed to it.
func (r *Run) Record(now time.Time, threshold report.Severity, hook *webhook.Hook) {
	if threshold == report.Never { // a run that is never to fail has only its alerts
		threshold = report.Warning
	}
	for _, e := range r.entries {
		// Traces are saved at once: after the next apply, no refresh shows their drift.
		// That also finds a history that cannot be written, while the report can say so.
		e.keepTraces()
		e.Findings = append([]record{}, e.Findings...)
		if err := write(e.path, e.forDisk()); err != nil {
			e.path, e.stack.Errors = "", append(e.stack.Errors, err.Error())
		}
	}
	wholeFleet := !slices.ContainsFunc(r.entries, func(e *entry) bool { return len(e.stack.Errors) > 0 })
	for _, e := range r.entries {
		e.State = cmp.Or(e.current, e.State)
		if e.departed {
			e.State, e.Findings, e.Traces, e.DriftCheck, e.FailingSince = nil, nil, nil, nil, time.Time{}
		}
		news := e.record(now, threshold, wholeFleet)
		if hook != nil {
			e.Undelivered = append(e.Undelivered, news...)
			e.Undelivered = e.Undelivered[max(0, len(e.Undelivered)-maxUndelivered):]
		}
		if e.stack.Run != nil {
			e.stack.Run.LastSuccess = e.LastSuccess
		}
	}
}

// Alert sends all that is owed in one message, if anything is.
func (r *Run) Alert(ctx context.Context, hook *webhook.Hook) error {
	var events []webhook.Event
	for _, e := range r.entries {
		events = append(events, e.Undelivered...)
	}
	if hook == nil || len(events) == 0 {
		return nil
	}
	if err := hook.Send(ctx, events); err != nil {
		then := "the next run sends it"
		if r.store.dir == "" {
			then = "with --history, the next run would send it"
		}
		return fmt.Errorf("the alert was not delivered, as %w: check the webhook; %s", err, then)
	}
	for _, e := range r.entries {
		e.Undelivered = nil
	}
	return nil
}

// Commit saves the run, after its report was delivered.
func (r *Run) Commit() error {
	errs := []error{write(r.claimsPath, r.claims)}
	for _, e := range r.entries {
		errs = append(errs, write(e.path, e.forDisk()))
	}
	return errors.Join(errs...)
}
