package terraform

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/capture/terraform/noignore"
)

// UseState makes every later plan start from a state of the caller's. They then run in a
// scratch copy of the code without its backend, so the stack's own state is not even read.
func (s *Session) UseState(ctx context.Context, state io.Reader) error {
	if err := s.keepState(state); err != nil {
		return err
	}
	if remote, err := s.PlansRemotely(ctx); remote || err != nil {
		return cmp.Or(err, ErrRemotePlans)
	}
	return nil
}

func (s *Session) keepState(state io.Reader) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	dir, err := s.newFolder("state-")
	if err != nil {
		return err
	}
	s.givenState = filepath.Join(dir, stateFile)
	return scratchError(writeStream(s.givenState, state))
}

// skipsBackend reports whether init can do without the backend, whose state may be past reading.
// On HCP Terraform only the backend tells whether plans are remote.
func (s *Session) skipsBackend() bool { return s.givenState != "" && !s.opts.Backend.onHCP() }

// onGivenState moves a run to a copy of the code that has the state of [Session.UseState], if there is one.
func (s *Session) onGivenState(run *planRun) error {
	if s.givenState == "" {
		return nil
	}
	state, err := os.Open(s.givenState)
	if err != nil {
		return scratchError(err)
	}
	defer state.Close()
	code, err := s.newRewrittenCode(state, nil, noignore.Backend)
	if err != nil {
		return err
	}
	run.workdir, run.env, run.options = code.workdir, code.env, []tfexec.PlanOption{tfexec.Lock(false)}
	return nil
}
