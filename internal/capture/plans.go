package capture

import (
	"context"
	"errors"
	"slices"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
)

// runPlans runs the plans that are needed and were not given. With a large
// provider every process costs seconds, so each has to earn its place.
func (g *Gatherer) runPlans(ctx context.Context) {
	g.firstPlan(ctx)
	g.laterPlans(ctx)
}

// firstPlan runs the one that does not depend on what the state holds.
func (g *Gatherer) firstPlan(ctx context.Context) {
	switch want := g.Needs.Plans; {
	case g.mocked != "":
	case g.Offline:
		g.Missing.Plan = "--offline runs no plan, and only a plan shows drift: add --plan FILE, or leave out --offline"
	case want == evidence.NoPlans || len(g.Files.Plans) > 0 || !g.useGivenState(ctx) || g.planRemotely(ctx):
	case want == evidence.Normal:
		g.Normal = g.plan(ctx, terraform.Normal)
	default:
		g.refreshOrFallBack(ctx)
	}
}

// refreshOrFallBack turns to a normal plan if the refresh-only one fails. That happens on
// valid code, as where an output names an instance that was deleted.
func (g *Gatherer) refreshOrFallBack(ctx context.Context) {
	saved, err := g.session.PlanUnshown(ctx, terraform.RefreshOnly)
	if err == nil {
		g.started, g.refreshed = append(g.started, saved), saved
		g.refreshCode()
		return
	}
	failure, _ := errors.AsType[*terraform.Error](err)
	if failure != nil && failure.Op == "plan" && ctx.Err() == nil && g.Needs.Plans != evidence.RefreshOnly {
		g.Normal, err = g.plan(ctx, terraform.Normal), nil
	}
	if g.Planned() {
		g.Notes = append(g.Notes, "The refresh-only plan failed and the normal plan did not, so the drift is that of the normal plan.")
	}
	if g.Normal != nil {
		return
	}
	if saved != nil && g.session.Show(ctx, saved) != nil {
		saved = nil // the plan's own error says more
	}
	g.Refresh = g.takePlan(terraform.RefreshOnly, saved, err)
	markFailed(g.Refresh)
}

// laterPlans gets what the first plan and the state show to be lacking.
func (g *Gatherer) laterPlans(ctx context.Context) {
	switch {
	case g.Offline || g.mocked != "" || g.Needs.Plans == evidence.NoPlans || g.NoState && len(g.Files.Plans) == 0:
	case g.refreshed != nil:
		g.followRefresh(ctx)
	default:
		g.planDeep(ctx)
	}
}

// planDeep gets the schemas and the plan of --deep, where they make a difference.
func (g *Gatherer) planDeep(ctx context.Context) {
	lacks := g.stillLacks(ctx)
	if g.Needs.Deep && lacks.UnmaskedPlan && len(g.Errors) == 0 && g.useGivenState(ctx) {
		g.planUnmasked(ctx)
	}
}

// refreshCode reads the code again if a private init has downloaded its modules anew.
func (g *Gatherer) refreshCode() {
	if g.session.DataDir() != g.dataDir && !g.readsAlone() {
		g.loadCode(g.session)
	}
}

// stillLacks fetches the schemas if they are lacking, and returns what else is.
func (g *Gatherer) stillLacks(ctx context.Context) evidence.Lacks {
	if !g.Needs.Drift || len(g.Plans()) == 0 || ctx.Err() != nil {
		return evidence.Lacks{}
	}
	if g.Schemas == nil && (g.Needs.Schemas || g.lacks().Schemas) {
		path, err := g.session.SchemaOf(ctx, g.typesInUse())
		if g.ok(err) {
			g.ok(g.withFile(path, g.readSchemas))
		}
	}
	return g.lacks()
}

// typesInUse returns those of the state, the code and the plans. It is nil, for all, where the schemas go on record.
func (g *Gatherer) typesInUse() map[string]bool {
	if g.Needs.Provenance || g.State == nil || g.Code == nil || len(g.Code.Unloaded) > 0 {
		return nil
	}
	types := map[string]bool{}
	for i := range g.State.Objects {
		types[g.State.Objects[i].Address.Type] = true
	}
	for _, block := range g.Code.Resources() {
		types[block.Address.Type] = true
	}
	for _, plan := range g.Plans() {
		for _, change := range slices.Concat(plan.JSON.ResourceDrift, plan.JSON.ResourceChanges) {
			types[change.Type] = true
		}
	}
	return types
}

func (g *Gatherer) plan(ctx context.Context, mode terraform.Mode) *drift.Plan {
	saved, err := g.session.Plan(ctx, mode)
	return g.takePlan(mode, saved, err)
}

// takePlan adds a plan's error and its result, if it has them, to the evidence.
func (g *Gatherer) takePlan(mode terraform.Mode, saved *terraform.Plan, err error) (plan *drift.Plan) {
	if saved != nil {
		g.started = append(g.started, saved)
		g.refreshCode()
		plan = g.readPlanAs(saved.JSONPath, map[terraform.Mode]string{terraform.RefreshOnly: refreshFile, terraform.Normal: normalFile}[mode])
	}
	g.noteFailure(plan, err)
	return plan
}

// noteFailure records the error of a plan, if there is one.
func (g *Gatherer) noteFailure(plan *drift.Plan, err error) {
	if !g.ok(err) {
		g.Diagnostics = append(g.Diagnostics, diagnosticsOf(err)...)
		markFailed(plan)
	}
}

func diagnosticsOf(err error) (list []evidence.Diagnostic) {
	if failure, ok := errors.AsType[*terraform.Error](err); ok {
		for _, diagnostic := range failure.Diagnostics {
			list = append(list, evidence.Diagnostic{Summary: diagnostic.Summary, Detail: diagnostic.Detail})
		}
	}
	return list
}

// markFailed makes up for older versions, which do not write the flag.
func markFailed(plan *drift.Plan) {
	if plan != nil {
		plan.Errored = true
	}
}
