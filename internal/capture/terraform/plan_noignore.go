package terraform

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/capture/terraform/noignore"
)

// ErrRemotePlans means that the stack is planned elsewhere, with variables
// and credentials that a copy here would lack.
var ErrRemotePlans = errors.New("the workspace's plans run remotely")

// UnmaskedPlan is a plan of the code without its ignore_changes.
type UnmaskedPlan struct {
	*Plan
	// Places are folders that appear in planned values, through path.cwd or
	// abspath(), only because of where the plan was made.
	Places []string
}

// PlanUnmasked plans a scratch copy of the code without its ignore_changes, on
// a scratch copy of the state. That is the refreshed state of the last plan if
// it can be had; otherwise the state is pulled, and refreshed once more. Like
// [Session.Plan], it may return a partial plan and an error.
func (s *Session) PlanUnmasked(ctx context.Context) (*UnmaskedPlan, error) {
	state, refreshed, err := s.stateToCopy(ctx)
	if err != nil {
		return nil, err
	}
	defer state.Close()
	s.busy.Lock()
	defer s.busy.Unlock()
	code, err := s.newRewrittenCode(state, nil, func(name string, source []byte) []byte {
		return noignore.HideClock(name, noignore.File(name, source))
	})
	if err != nil {
		return nil, err
	}
	run := planRun{
		step: "Planning without ignore_changes", workdir: code.workdir, env: code.env,
		options: []tfexec.PlanOption{tfexec.Lock(false), tfexec.Refresh(!refreshed)},
	}
	plan, failure := s.writePlan(ctx, run)
	plan, err = s.finishPlan(ctx, plan, failure)
	if plan == nil {
		return nil, err
	}
	places := []string{filepath.ToSlash(s.scratch)}
	// The code may have been applied from another checkout.
	if parent := filepath.Dir(s.env["PWD"]); code.relocated && parent != filepath.Dir(parent) {
		places = append(places, filepath.ToSlash(parent))
	}
	return &UnmaskedPlan{plan, places}, err
}

func (s *Session) stateToCopy(ctx context.Context) (state io.ReadCloser, refreshed bool, err error) {
	s.busy.Lock()
	file, given := s.refreshed, s.givenState
	s.busy.Unlock()
	if state, err := file.Refreshed(); err == nil {
		return state, true, nil
	}
	if given != "" {
		if err := s.Init(ctx); err != nil {
			return nil, false, err
		}
		state, err = os.Open(given)
		return state, false, scratchError(err)
	}
	if remote, err := s.PlansRemotely(ctx); remote || err != nil {
		return nil, false, cmp.Or(err, ErrRemotePlans)
	}
	path, err := s.PullState(ctx)
	if err != nil {
		return nil, false, err
	}
	state, err = os.Open(path)
	return state, false, scratchError(err)
}
