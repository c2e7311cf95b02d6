package hcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
)

// Workspace is what decides how a workspace can be planned and read.
type Workspace struct {
	ID, Name string
	// Remote is set where plans run on the service's machines or its agents.
	Remote bool
	// CanPlan is set where the token may queue a plan, and CanReadState unless it is said not to read states.
	CanPlan, CanReadState bool
	Locked                bool

	lockedBy reference
}

// NoWorkspace explains [ErrNotFound] for a workspace.
func NoWorkspace(hostname, organization, name string) error {
	return &store.Error{
		Cause: fmt.Sprintf("the workspace %q does not exist in the organization %q on %s, or the token cannot see it", name, organization, hostname),
		Fix:   "Check the cloud or backend block, and --workspace. The token needs the workspace's read permission.",
	}
}

// FindWorkspace looks one up by name. Its Remote is just what the workspace asks for.
func (c *Client) FindWorkspace(ctx context.Context, organization, name string) (Workspace, error) {
	found, err := read[struct {
		ExecutionMode string `json:"execution-mode"`
		Locked        bool   `json:"locked"`
		Permissions   struct {
			CanQueueRun  bool  `json:"can-queue-run"`
			CanReadState *bool `json:"can-read-state-versions"`
		} `json:"permissions"`
	}](ctx, c, "organizations", organization, "workspaces", name)
	may := found.Attributes.Permissions
	return Workspace{
		ID: found.ID, Name: name, Remote: found.Attributes.ExecutionMode != "local",
		CanPlan: may.CanQueueRun, CanReadState: may.CanReadState == nil || *may.CanReadState,
		Locked: found.Attributes.Locked, lockedBy: found.Relationships.LockedBy.Data,
	}, err
}

// Workspace is [Client.FindWorkspace] for one that is to be planned.
func (c *Client) Workspace(ctx context.Context, organization, name string) (Workspace, error) {
	workspace, err := c.FindWorkspace(ctx, organization, name)
	if err != nil || !workspace.Remote {
		return workspace, err
	}
	// An organization may be entitled only to store state.
	entitlements, err := read[struct {
		Operations bool `json:"operations"`
	}](ctx, c, "organizations", organization, "entitlement-set")
	workspace.Remote = entitlements.Attributes.Operations
	return workspace, err
}

// Assessment is a workspace's latest health assessment.
type Assessment struct {
	ID        string
	CreatedAt time.Time
	Succeeded bool
	// Outdated is set where the state has been written since.
	Outdated bool
}

// Assessment returns [ErrNotFound] for a workspace that has none.
func (c *Client) Assessment(ctx context.Context, workspace Workspace) (Assessment, error) {
	result, err := read[struct {
		CreatedAt time.Time `json:"created-at"`
		Succeeded bool      `json:"succeeded"`
	}](ctx, c, "workspaces", workspace.ID, "current-assessment-result")
	if err != nil {
		return Assessment{}, err
	}
	state, err := c.StateVersion(ctx, workspace, "")
	if err != nil && !errors.Is(err, ErrNotFound) {
		return Assessment{}, err
	}
	return Assessment{
		ID: result.ID, CreatedAt: result.Attributes.CreatedAt, Succeeded: result.Attributes.Succeeded,
		Outdated: state.CreatedAt.After(result.Attributes.CreatedAt),
	}, nil
}

// AssessmentJSON opens the plan JSON of an assessment.
func (c *Client) AssessmentJSON(ctx context.Context, assessment Assessment) (io.ReadCloser, error) {
	return c.get(ctx, c.address("assessment-results", assessment.ID, "json-output"))
}

// Plan is the plan of a run.
type Plan struct {
	ID string
	// Finished is set where it succeeded, whatever policies then made of it.
	Finished bool
}

// Plan returns the plan of a run.
func (c *Client) Plan(ctx context.Context, runID string) (Plan, error) {
	run, err := read[struct{}](ctx, c, "runs", runID)
	if err != nil {
		return Plan{}, err
	}
	plan, err := read[struct {
		Status string `json:"status"`
	}](ctx, c, "plans", run.Relationships.Plan.Data.ID)
	return Plan{ID: plan.ID, Finished: plan.Attributes.Status == "finished"}, err
}

// PlanJSON opens the JSON of a plan that has finished.
func (c *Client) PlanJSON(ctx context.Context, plan Plan) (io.ReadCloser, error) {
	return c.get(ctx, c.address("plans", plan.ID, "json-output"))
}
