package capture

import (
	"context"
	"errors"
	"slices"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/planfile"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// refresh is a refresh-only plan that has succeeded on this machine. With a large provider `show` takes
// nearly as long as the plan, so it is put off until it is known that nothing else tells the same.
type refresh struct {
	*terraform.Plan
	// outline is nil where the plan has to be shown.
	outline *planfile.Outline
}

// outlineOf returns nil where the plan file cannot be read with certainty, or Terraform's own JSON is to go on record.
func (g *Gatherer) outlineOf(saved *terraform.Plan) *planfile.Outline {
	if g.Needs.Provenance || g.Code == nil || len(g.Code.Unloaded) > 0 || saved.Log.StartedAt.IsZero() {
		return nil
	}
	outline, err := saved.Outline()
	if err != nil || outline.Unchanged != (saved.Log.Drifted+len(saved.Log.Moved) == 0) {
		return nil
	}
	outline.Timestamp = saved.Log.StartedAt.UTC().Format(time.RFC3339)
	return outline
}

// followRefresh gets the refresh-only plan into the evidence, with the plans that it calls for.
func (g *Gatherer) followRefresh(ctx context.Context) {
	r := refresh{g.refreshed, g.outlineOf(g.refreshed)}
	mayPlan := g.Needs.Plans != evidence.RefreshOnly && len(g.Errors) == 0
	mustPlan := mayPlan && (g.Needs.Plans == evidence.Both || r.Log.Drifted > 0)
	switch {
	case r.outline != nil && r.outline.Unchanged:
		g.Refresh = &drift.Plan{JSON: r.outline.Plan}
	case r.outline == nil || !mustPlan:
		g.showRefresh(ctx, &r)
	}
	isReused := false
	if mayPlan && len(g.Errors) == 0 && (mustPlan || g.stillLacks(ctx).NormalPlan) {
		isReused = g.planAfter(ctx, r.Plan)
	}
	switch {
	case r.outline == nil:
	case isReused && g.Planned():
		g.Refresh, r.outline = refreshBefore(g.Normal, r.outline), nil
	case g.Refresh == nil:
		g.showRefresh(ctx, &r)
	}
	g.planDeep(ctx)
	if r.outline != nil && g.lacks().Marks {
		g.showRefresh(ctx, &r)
	}
}

func (g *Gatherer) showRefresh(ctx context.Context, r *refresh) {
	g.Refresh, r.outline = nil, nil
	if ctx.Err() != nil && len(g.Errors) > 0 {
		return // it has been said that the run was stopped
	}
	if g.ok(g.session.Show(ctx, r.Plan)) {
		g.Refresh = g.readPlanAs(r.JSONPath, refreshFile)
	}
}

// planAfter makes the normal plan, and reports whether the earlier refresh has served for it.
func (g *Gatherer) planAfter(ctx context.Context, refreshed *terraform.Plan) (isReused bool) {
	saved, err := g.session.PlanOnRefreshed(ctx, refreshed)
	if !errors.Is(err, terraform.ErrNeedsRefresh) {
		var plan *drift.Plan
		if saved != nil {
			plan = g.readPlanAs(saved.JSONPath, normalFile)
		}
		if plan == nil || g.isExact(plan.JSON, refreshed.Log) {
			g.noteFailure(plan, err)
			g.Normal = plan
			return true
		}
	}
	g.Normal = g.plan(ctx, terraform.Normal)
	return false
}

// refreshBefore returns the refresh-only plan that a normal one was made after. That one shows the same
// drift and objects, but for the data sources that it puts off until the apply.
func refreshBefore(normal *drift.Plan, outline *planfile.Outline) *drift.Plan {
	shown := map[[2]string]*tfjson.StateResource{}
	for resource := range planjson.Prior(normal.JSON) {
		shown[[2]string{resource.Address, resource.DeposedKey}] = resource
	}
	root := outline.PriorState.Values.RootModule
	for i, resource := range root.Resources {
		if same := shown[[2]string{resource.Address, resource.DeposedKey}]; same != nil && resource.Mode == tfjson.ManagedResourceMode {
			root.Resources[i] = same
		}
	}
	outline.FormatVersion, outline.Config, outline.ResourceDrift = normal.JSON.FormatVersion, normal.JSON.Config, slices.Clip(normal.JSON.ResourceDrift)
	return &drift.Plan{JSON: outline.Plan}
}
