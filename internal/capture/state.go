package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
)

// withState gets the stack's state and runs the plans, in such an order that a
// write to the state at any time in between is noticed.
func (g *Gatherer) withState(ctx context.Context) {
	path, isLocal, err := g.session.LocalState()
	if !g.ok(err) {
		return
	}
	if isLocal && g.localState(ctx, path) {
		return
	}
	if g.Offline || !g.Needs.State {
		g.Missing.State = "the state is in a backend, and was not fetched: add --state FILE with the output of `terraform state pull`"
		g.runPlans(ctx)
		return
	}
	if g.needsNoInit() && g.session.HasStore() {
		detour := g.storedState(ctx)
		if detour == nil {
			return
		}
		defer g.explainDetour(detour)
	}
	if g.lacksState(g.session.RequireState(ctx)) {
		return
	}
	g.askLock(ctx)
	// Each plan says which snapshot it started from, so one read is enough.
	g.firstPlan(ctx)
	if len(g.Errors) > 0 && len(g.started) == 0 && (ctx.Err() != nil || g.session.Init(ctx) != nil) {
		return
	}
	if !g.downloadPlannedState(ctx) {
		g.pullState(ctx)
	}
	g.refreshCode()
	g.laterPlans(ctx)
	if g.StateSource == "pull" || g.StateSource == fromBackend {
		g.compareWithPlans()
	}
}

// downloadPlannedState spares the process of `state pull`, where its output is not to go on record. It reports
// false, and keeps nothing, unless the store gives the very snapshot that the first plan started from.
func (g *Gatherer) downloadPlannedState(ctx context.Context) bool {
	if g.Needs.Provenance || len(g.started) == 0 || !g.started[0].HasState || !g.session.HasStore() {
		return false
	}
	before := *g.Stack
	stored, err := g.session.Store(ctx)
	if err == nil {
		err = g.download(ctx, stored, "", g.readState)
	}
	if err == nil && g.startedFromState(g.started[0]) {
		return true
	}
	*g.Stack, g.storedAt = before, time.Time{}
	return false
}

func (g *Gatherer) startedFromState(plan *terraform.Plan) bool {
	return plan.Serial == g.State.Serial && plan.Lineage == g.State.Lineage
}

// localState reports false where the file is encrypted and OpenTofu may be run
// to decrypt it.
func (g *Gatherer) localState(ctx context.Context, path string) bool {
	before, err := os.Stat(path)
	if err == nil {
		err = g.withFile(path, g.readState)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, state.ErrNoState):
		g.noState()
	case g.Encrypted && !g.Offline && g.Needs.State:
		return false
	case g.Encrypted && (!g.Needs.State || len(g.Plans()) > 0):
		g.Missing.State = err.Error()
	case err != nil:
		g.Fail(fmt.Errorf("%s: %w", path, err))
	default:
		g.runPlans(ctx)
		if after, err := os.Stat(path); err != nil || !unwritten(before, after) {
			g.stateChanged(fmt.Sprintf("it was written after serial %d was read", g.State.Serial))
		}
	}
	return true
}

func (g *Gatherer) pullState(ctx context.Context) {
	path, err := g.session.PullState(ctx)
	if errors.Is(err, terraform.ErrNoState) {
		g.noState()
		return
	}
	if len(g.Errors) > 0 && err != nil {
		return // whatever stopped the plan, once more
	}
	g.pulled = path
	if !g.ok(err) || !g.ok(g.withFile(path, g.readState)) {
		return
	}
	g.StateSource = "pull"
}

// compareWithPlans checks that the state is the one that the plans started from.
func (g *Gatherer) compareWithPlans() {
	untold := false
	for _, plan := range g.started {
		if plan.HasState && !g.startedFromState(plan) {
			g.stateChanged(fmt.Sprintf("a plan saw serial %d, and it is now %d", plan.Serial, g.State.Serial))
			return
		}
		untold = untold || !plan.HasState
	}
	switch {
	case !untold || g.State.Counts().Managed == 0:
	case slices.ContainsFunc(g.Plans(), sawNoObject):
		g.stateChanged(fmt.Sprintf("a plan saw no state, and there is now serial %d", g.State.Serial))
	default:
		g.Notes = append(g.Notes, "An encrypted or remote plan does not tell which snapshot it read, so a write to the state during the capture may go unnoticed.")
	}
}

func sawNoObject(plan *drift.Plan) bool {
	prior := planjson.PriorState(plan.JSON)
	return !plan.Errored && len(plan.JSON.ResourceDrift) == 0 && (prior == nil || prior.Counts().Managed == 0)
}

// noState drops what was planned: with nothing to refresh, a plan would pass for clean.
func (g *Gatherer) noState() {
	g.NoState = true
	g.Missing.State = fmt.Sprintf("the workspace %q has no state: either nothing has been applied yet, or this is the wrong workspace or backend", g.Workspace)
	if len(g.Files.Plans) == 0 {
		g.Refresh, g.Normal, g.Assessment, g.Missing.Plan = nil, nil, nil, g.Missing.State
	}
}

func (g *Gatherer) stateChanged(how string) {
	g.Fail(fmt.Errorf("the state changed during the capture (%s), so the results may mix two snapshots: run again when no apply is under way", how))
}
