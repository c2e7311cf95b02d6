package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/query"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/jq"
	"github.com/tfstrata/tfstrata/internal/sys/stop"
	"github.com/tfstrata/tfstrata/state"
)

// noStateError is that of a stack which has no state to search, through no fault.
type noStateError struct{ error }

// Scan reads a target's state for a query, and returns the query's input.
func (j *Job) Scan(ctx context.Context, target string, program *query.Query) (*query.Input, error) {
	return j.scan(ctx, unit{target: target}, program, j.Progress)
}

func (j *Job) scan(ctx context.Context, u unit, program *query.Query, progress func(string)) (*query.Input, error) {
	request := j.request(ctx, u.target, u.workspace, progress)
	request.Needs = evidence.Needs{State: true, Identity: program.ReadsIdentity()}
	g, in := capture.New(request), program.NewInput()
	if j.Recursive || j.AllWorkspaces {
		in.Stack = g.Name
	}
	visiting, done := jq.Watch(ctx)
	defer done()
	g.Scan(ctx, func(object *state.Object) {
		in.Workspace = g.Workspace
		in.Visit(visiting, object)
	})
	f := facts.New(g.Stack, g.Secrets)
	switch err := failuresOf(f); {
	case err == nil && ctx.Err() != nil: // not every secret may be known
		return nil, stop.Reason(ctx)
	case f.Skipped != "" || f.NoState && err == nil:
		return nil, noStateError{errors.New(cmp.Or(f.Skipped, f.Missing.State))}
	case err != nil:
		return nil, err
	case f.WholeState() == nil:
		return nil, errors.New(cmp.Or(f.Missing.State, "the target holds no state: give a state file, or the stack's folder"))
	}
	reread := f.Reread
	in.State, in.Redactor = f.State, f.Secrets()
	in.Revisit = func(ctx context.Context, visit func(*state.Object, []byte) bool) error {
		return capture.Revisit(ctx, reread, in.State, visit)
	}
	return in, nil
}

// ScanAll is [Job.Scan] for each stack of the targets. With an error it still returns the states that could be read.
func (j *Job) ScanAll(ctx context.Context, targets []string, program *query.Query) (inputs []*query.Input, skipped []report.Skipped, err error) {
	r := j.newReport()
	chosen, err := j.choose(ctx, targets, r)
	if err != nil {
		return nil, nil, err
	}
	done := j.shareTerragrunt(ctx)
	units, listErr := j.units(ctx, chosen)
	inputs = make([]*query.Input, len(units))
	var read atomic.Int32
	scanErr := j.each(len(units), func(i int) {
		u := units[i]
		units[i].err = cmp.Or(u.err, stop.Reason(ctx))
		if units[i].err == nil {
			inputs[i], units[i].err = within(ctx, j.Timeout, func(ctx context.Context) (*query.Input, error) {
				return j.scan(ctx, u, program, j.stepsOf(u))
			})
		}
		j.Progress(fmt.Sprintf("%d of %d read", read.Add(1), len(units)))
	})
	failures := []error{listErr, scanErr, done()}
	for _, u := range units {
		title := u.title()
		if _, isEmpty := errors.AsType[noStateError](u.err); isEmpty && !u.optional {
			r.Skipped = append(r.Skipped, report.Skipped{Name: title, Reason: u.err.Error()})
		} else if u.err != nil && !isEmpty {
			failures = append(failures, fmt.Errorf("%s: %w", title, u.err))
		}
	}
	return slices.DeleteFunc(inputs, func(in *query.Input) bool { return in == nil }), r.Unchecked(), errors.Join(failures...)
}
