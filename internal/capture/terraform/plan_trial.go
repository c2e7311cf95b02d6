package terraform

import (
	"bytes"
	"context"
	"io"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/capture/terraform/noignore"
)

// PlanWith plans a scratch copy of the code that has further blocks in its root module. It
// starts from the state that the last plan refreshed, or else from the stored one, and refreshes nothing.
func (s *Session) PlanWith(ctx context.Context, blocks string) (*Plan, error) {
	file, refreshed, err := s.stateToCopy(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	s.busy.Lock()
	defer s.busy.Unlock()
	var state io.Reader = file
	if refreshed {
		stored, err := s.refreshed.StoredPart(s.marker)
		if err != nil {
			return nil, scratchError(err)
		}
		state = bytes.NewReader(stored)
	}
	code, err := s.newRewrittenCode(state, nil, noignore.Backend)
	if err != nil {
		return nil, err
	}
	// The name is the scratch folder's own, so no file of the user's has it.
	if err := code.add(filepath.Join(code.dir, filepath.Base(s.scratch)+".tf"), []byte(blocks)); err != nil {
		return nil, scratchError(err)
	}
	run := planRun{
		step: "Planning with the moved blocks", workdir: code.workdir, env: code.env,
		options: []tfexec.PlanOption{tfexec.Lock(false), tfexec.Refresh(false)},
	}
	return s.wholePlan(ctx, run)
}
