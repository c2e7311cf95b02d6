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
func (g *gatherer) runPlans(ctx context.Context) {
	if g.Offline {
		g.Missing.Plan = "--offline runs no plan, and only a plan shows drift: add --plan FILE, or leave out --offline"
		return
	}
	want := g.Needs.Plans
	if want == NoPlans {
		return
	}
	local := len(g.Files.Plans) == 0 && !g.planRemotely(ctx)
	if local && want != Normal && g.Refresh == nil {
		g.Refresh = g.plan(ctx, terraform.RefreshOnly)
	}
	result := g.driftSoFar(ctx)
	if local && g.Normal == nil && len(g.Errors) == 0 && (want == Normal || want == Both || want == Auto && needsNormalPlan(result)) {
		g.Normal = g.plan(ctx, terraform.Normal)
		if g.Schemas == nil || g.Needs.Deep {
			result = g.driftSoFar(ctx)
		}
	}
	if g.Needs.Deep && len(g.Errors) == 0 && slices.ContainsFunc(result.Rules, func(use drift.RuleUse) bool { return len(use.Gaps) > 0 }) {
		g.planUnmasked(ctx)
	}
}

func needsNormalPlan(result drift.Result) bool {
	return result.NeedsNormal || slices.ContainsFunc(result.Changes, drift.Change.Outside)
}

// refreshCode reads the code again if a private init has downloaded its modules anew.
func (g *gatherer) refreshCode() {
	if g.session.DataDir() != g.dataDir {
		g.loadCode(g.session)
	}
}

// driftSoFar classifies the drift, fetching the schemas if it turns out to need them.
func (g *gatherer) driftSoFar(ctx context.Context) drift.Result {
	if !g.Needs.Drift || len(g.Plans()) == 0 || ctx.Err() != nil {
		return drift.Result{}
	}
	result := g.Drift()
	if g.Schemas != nil || !result.NeedsSchemas && !g.Needs.Schemas {
		return result
	}
	path, err := g.session.Schema(ctx)
	if !g.ok(err) || !g.ok(g.withFile(path, g.readSchemas)) {
		return result
	}
	return g.Drift()
}

func (g *gatherer) plan(ctx context.Context, mode terraform.Mode) *drift.Plan {
	saved, err := g.session.Plan(ctx, mode)
	failed := !g.ok(err)
	if failure, ok := errors.AsType[*terraform.Error](err); ok {
		for _, diagnostic := range failure.Diagnostics {
			g.Diagnostics = append(g.Diagnostics, evidence.Diagnostic{Summary: diagnostic.Summary, Detail: diagnostic.Detail})
		}
	}
	if saved == nil {
		return nil
	}
	g.started = append(g.started, saved)
	g.refreshCode()
	plan := g.readPlanAs(saved.JSONPath, map[terraform.Mode]string{terraform.RefreshOnly: refreshFile, terraform.Normal: normalFile}[mode])
	if plan != nil && failed {
		plan.Errored = true // older versions do not write the flag
	}
	return plan
}
