package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/analysis/diff"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/focus"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/pipeline/settings"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

// Diff reports what happened between two targets.
func (j *Job) Diff(ctx context.Context, older, newer string) *report.Report {
	sides := capture.Pair(ctx, [2]capture.Request{j.request(ctx, older, "", j.Progress), j.request(ctx, newer, "", j.Progress)})
	before, after := facts.New(sides[0].Stack, sides[0].Secrets), facts.New(sides[1].Stack, sides[1].Secrets)
	out := diff.Stacks(before, after)
	focus.Narrow(out, j.Question, before, after)
	return j.reportOn(ctx, withOrigins(out, before.Stack, after.Stack), after.Secrets())
}

// Timeline reports on the snapshots among the targets, and in the git history of the committed paths.
func (j *Job) Timeline(ctx context.Context, targets, committed []string, address *diff.Address) *report.Report {
	j.Progress("Reading the snapshots")
	snapshots, secrets := capture.History(ctx, j.historyRequest(ctx, "", address), targets, committed)
	return j.reportOn(ctx, withOrigin(diff.Timeline(snapshots, secrets, address), snapshots.Label, snapshots.Times), secrets)
}

// StoredTimeline reports on the versions of a target's state in its store.
func (j *Job) StoredTimeline(ctx context.Context, target string, window capture.Window, address *diff.Address) *report.Report {
	versions, secrets, done := capture.StoredHistory(ctx, j.historyRequest(ctx, target, address), window)
	defer done()
	return j.reportOn(ctx, withOrigin(diff.Timeline(versions, secrets, address), versions.Label, versions.Times), secrets)
}

// historyRequest may have no address.
func (j *Job) historyRequest(ctx context.Context, target string, address *diff.Address) capture.Request {
	request := j.request(ctx, target, "", j.Progress)
	if address != nil {
		request.Watch = address.Watch
	}
	return request
}

func (j *Job) reportOn(ctx context.Context, out *report.Stack, secrets *redact.Redactor) *report.Report {
	if err := stop.Reason(ctx); err != nil && len(out.Errors) == 0 {
		out.Errors = []string{err.Error()}
	}
	return j.finish(j.newReport(), []*stack{newStack(out, secrets)}, &settings.Tally{})
}

// failuresOf returns the errors of a capture that makes no report, redacted and joined.
func failuresOf(f *facts.Facts) error {
	var failures []error
	for _, message := range f.Errors {
		failures = append(failures, errors.New(f.Secrets().Text(message)))
	}
	return errors.Join(failures...)
}

// Capture saves all the evidence on a target as a bundle, with the settings that are in force
// for it, and returns the digest of its manifest. What it could get is saved even where more failed.
func (j *Job) Capture(ctx context.Context, target, location string) (digest string, err error) {
	request := j.request(ctx, target, "", j.Progress)
	request.Needs = request.Needs.Union(evidence.Needs{State: true, Integrity: true, Lock: true, Verify: true, Drift: true, Schemas: true, Plans: evidence.Both, Reads: true, Readers: true})
	request.Estate = j.newFinder(nil, []string{target})
	g := capture.New(request)
	g.KeepFiles()
	f := facts.New(g.Stack, g.Secrets)
	g.Propose = func() string { return analysis.ProposedBlocks(f) }
	g.Gather(ctx, f.Lacks)
	if g.Settings, err = json.Marshal(j.inForce(g.Stack, target)); err == nil && ctx.Err() == nil {
		err = stop.Of(ctx).Finish(func() (err error) {
			digest, err = g.Save(location, j.Tool)
			return err
		})
	}
	switch {
	case err != nil:
		return "", errors.Join(failuresOf(f), fmt.Errorf("cannot write %s: %w", location, err))
	case digest == "" && len(f.Errors) == 0 && ctx.Err() != nil:
		return "", stop.Reason(ctx)
	case digest == "" && len(f.Errors) == 0:
		return "", fmt.Errorf("there is nothing to save: %s", f.Missing.State)
	default:
		return digest, failuresOf(f)
	}
}
