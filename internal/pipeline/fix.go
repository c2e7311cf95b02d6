package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis"
	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/remedy"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Fix works out what settles the drift of a target. It gives an error, and no account, unless all went well.
func (j *Job) Fix(ctx context.Context, target string, asked remedy.Request) (*report.Fix, error) {
	if listed := j.Settings.Workspaces(target); j.Request.Driver.Workspace == "" && len(listed) > 1 {
		return nil, fmt.Errorf("the settings give this stack the workspaces %s, and a patch is for one: add --workspace", report.List(listed, 5))
	} else if j.Request.Driver.Workspace == "" && len(listed) == 1 {
		j.Request.Driver.Workspace = listed[0]
	}
	j.Question.Topics = pass.Drift
	request := j.request(ctx, target, "", j.Progress)
	request.Needs, request.Estate = analysis.Needs(j.Question).Union(evidence.Needs{Schemas: true, Deep: request.Needs.Deep}), j.newFinder(nil, []string{target})
	g := capture.New(request)
	f := facts.New(g.Stack, g.Secrets)
	var fix *report.Fix
	var judged *stack
	var failure error
	g.Edit = func(checkout *evidence.Checkout) {
		isProtected := takeBackProtection(g.Stack)
		judged = j.analyse(f, j.Question, unit{target: target})
		judged.settings.Judge(judged.Stack, judged.printed)
		failure = whyNoDrift(judged.Stack)
		if failure == nil {
			fix, failure = remedy.Settle(ctx, asked, remedy.Stack{Facts: f, Checkout: checkout, Report: judged.Stack, Here: estate.RealPath("."), Protected: isProtected})
		}
	}
	g.Gather(ctx, f.Lacks)
	switch {
	case len(f.Errors) > 0:
		return nil, failuresOf(f)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, errors.New("the time ran out before any patch was proved: raise --timeout, or choose less with --address")
	case ctx.Err() != nil:
		return nil, errors.New("the run was stopped before any patch was proved")
	case failure != nil:
		return nil, errors.New(f.Secrets().Text(failure.Error()))
	case fix == nil:
		return nil, errors.New("a patch takes the stack's code, which is not at hand: give the stack's folder, and any saved plan with --plan")
	}
	fix.FormatVersion, fix.Command, fix.Tool = report.FixFormatVersion, j.Command, j.Tool
	f.Secrets().Fix(fix)
	judged.redact(nil, false)
	fix.Label = judged.Label
	fix.Stack, fix.Workspace, fix.NotChecked, fix.Notes = judged.Name, judged.Workspace, judged.NotChecked, append(fix.Notes, judged.Notes...)
	return fix, nil
}

// takeBackProtection excuses a normal plan that failed only on prevent_destroy, as a patch may be just what mends that.
func takeBackProtection(e *evidence.Stack) bool {
	isOther := func(d evidence.Diagnostic) bool { return !d.IsProtection() }
	if len(e.Errors) != 1 || len(e.Diagnostics) == 0 || slices.ContainsFunc(e.Diagnostics, isOther) || e.Refresh == nil || e.Refresh.Errored {
		return false
	}
	e.Errors = nil
	return true
}

func whyNoDrift(s *report.Stack) error {
	switch {
	case len(s.Errors) > 0:
		return errors.New(s.Errors[0])
	case s.Drift == nil:
		return errors.New("the drift was not checked: " + report.List(s.NotChecked, 1))
	default:
		return nil
	}
}
