package hcp

import (
	"context"
	"errors"
	"io"
	"time"
)

// Workspace is what decides how a workspace can be planned.
type Workspace struct {
	ID, Name string
	// Remote is set where plans run on the service's machines or its agents.
	Remote bool
	// CanPlan is set where the token may queue a plan.
	CanPlan bool
}

// Workspace looks one up by name.
func (c *Client) Workspace(ctx context.Context, organization, name string) (Workspace, error) {
	found, err := read[struct {
		ExecutionMode string `json:"execution-mode"`
		Permissions   struct {
			CanQueueRun bool `json:"can-queue-run"`
		} `json:"permissions"`
	}](ctx, c, "organizations", organization, "workspaces", name)
	if err != nil {
		return Workspace{}, err
	}
	workspace := Workspace{ID: found.ID, Name: name, CanPlan: found.Attributes.Permissions.CanQueueRun}
	if found.Attributes.ExecutionMode == "local" {
		return workspace, nil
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
	state, err := read[struct {
		CreatedAt time.Time `json:"created-at"`
	}](ctx, c, "workspaces", workspace.ID, "current-state-version")
	if err != nil && !errors.Is(err, ErrNotFound) {
		return Assessment{}, err
	}
	return Assessment{
		ID: result.ID, CreatedAt: result.Attributes.CreatedAt, Succeeded: result.Attributes.Succeeded,
		Outdated: state.Attributes.CreatedAt.After(result.Attributes.CreatedAt),
	}, nil
}

// AssessmentJSON opens the plan JSON of an assessment.
func (c *Client) AssessmentJSON(ctx context.Context, assessment Assessment) (io.ReadCloser, error) {
	return c.get(ctx, "assessment-results", assessment.ID, "json-output")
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
	return c.get(ctx, "plans", plan.ID, "json-output")
}
