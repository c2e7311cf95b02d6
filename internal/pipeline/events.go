package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/events"
	"github.com/tfstrata/tfstrata/internal/capture/auditlog"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// searchEvents reads the audit logs once for all stacks, and only if one has drift to explain.
// A log that fails is an error of the run. What is known of each stack's drift still holds.
// It returns an error only where the search had to be given up.
func (j *Job) searchEvents(ctx context.Context, stacks []*stack, r *report.Report) error {
	var wanted []*events.Stack
	for _, s := range stacks {
		if s.wanted != nil {
			wanted = append(wanted, s.wanted)
		}
	}
	if wanted == nil {
		return nil
	}
	search := events.NewSearch(wanted)
	logs, err := within(ctx, j.Timeout, func(ctx context.Context) ([]evidence.AuditLog, error) {
		if search.IsEmpty() {
			return nil, nil
		}
		return auditlog.Read(ctx, auditlog.Request{Sources: j.Events, Stdin: j.stdin(ctx), Env: j.Request.Driver.Env, Progress: j.Progress}, search), nil
	})
	if err != nil {
		return fmt.Errorf("--events: %w", err)
	}
	for _, log := range logs {
		if log.Err != nil && !slices.Contains(r.Errors, log.Err.Error()) {
			r.Fail(log.Err)
		}
	}
	search.Report(logs)
	return nil
}

// refreshedBy returns the time after which no call can be the cause of a stack's drift, or zero. A plan
// is stamped when it starts, and its refresh may take minutes, so one that this run has just made counts until now.
func (j *Job) refreshedBy(e *evidence.Stack) (latest time.Time) {
	if e.Live && e.Assessment == nil && len(j.Request.Files.Plans) == 0 {
		return time.Now().UTC().Truncate(time.Second)
	}
	for _, plan := range e.Plans() {
		if planned := planjson.StartedAt(plan.JSON); planned.After(latest) {
			latest = planned
		}
	}
	return latest
}
