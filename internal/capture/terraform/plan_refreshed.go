package terraform

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfstrata/tfstrata/internal/tf/planfile"
)

// ErrNeedsRefresh means that a normal plan has to refresh the stack itself.
var ErrNeedsRefresh = errors.New("the refreshed state cannot be planned on")

// PlanOnRefreshed makes the normal plan that follows from a refresh-only one, without refreshing again.
// It runs in the same folder on the same code, so that only the state is a copy. Like
// [Session.Plan], it may return a partial plan and an error.
func (s *Session) PlanOnRefreshed(ctx context.Context, refresh *Plan) (*Plan, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	state, err := refresh.file.StoredPart(s.marker)
	if err != nil {
		return nil, ErrNeedsRefresh
	}
	run, err := s.onCopyOfState(refresh.run, state)
	if err != nil {
		return nil, err
	}
	plan, failure := s.writePlan(ctx, run)
	if ctx.Err() != nil && failure != nil {
		return nil, failure
	}
	// Only the copy has the marker for its lineage.
	if plan == nil || plan.Lineage != s.marker {
		return nil, ErrNeedsRefresh
	}
	joined, err := s.save(func(w io.Writer) error { return planfile.Join(w, refresh.file, plan.file) })
	if err != nil {
		return nil, ErrNeedsRefresh
	}
	plan.file, plan.Serial, plan.Lineage, plan.HasState = planfile.File(joined), refresh.Serial, refresh.Lineage, refresh.HasState
	if err := s.show(ctx, plan); err != nil && ctx.Err() == nil {
		return nil, ErrNeedsRefresh
	} else if err != nil {
		return nil, err
	}
	return plan, failure
}

// onCopyOfState returns a run like an earlier one, that starts from a state of its own and refreshes nothing.
func (s *Session) onCopyOfState(earlier planRun, state []byte) (planRun, error) {
	data, err := s.newFolder("data-")
	if err != nil {
		return planRun{}, err
	}
	copied := filepath.Join(data, "refreshed.tfstate")
	err = errors.Join(
		writeFile(copied, state),
		copyIfPresent(earlier.workdir.data, data, selectionFile),
		copyIfPresent(earlier.workdir.data, data, manifestFile),
		linkProviders(earlier.workdir.data, data),
		recordLocalBackend(earlier.workdir.data, data, copied),
	)
	return planRun{
		step: "Planning (on the refreshed state)", workdir: &workdir{path: earlier.workdir.path, data: data}, env: earlier.env,
		options: []tfexec.PlanOption{tfexec.Lock(false), tfexec.Refresh(false), tfexec.State(copied)}, //nolint:staticcheck // see lockOptions
	}, scratchError(err)
}

// recordLocalBackend gives a data folder a local backend in place of the one that another has recorded, as -state works
// with no other. Terraform takes a recorded backend as it is, for as long as the hash of the code's block is the same.
func recordLocalBackend(from, to, state string) error {
	recorded := readStub(from)
	if recorded.Type == "" {
		return nil
	}
	// A local backend creates the folder of its workspace.
	local := backendStub{Type: "local", Hash: recorded.Hash, Config: map[string]any{"path": state, "workspace_dir": filepath.Join(to, workspaceDir)}}
	return writeJSON(filepath.Join(to, stateFile), struct {
		Version int         `json:"version"`
		Backend backendStub `json:"backend"`
	}{stubVersion, local})
}

// stubVersion is the format of the file in which init records the backend.
const stubVersion = 3
