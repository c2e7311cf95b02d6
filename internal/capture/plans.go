package capture

import (
	"context"
	"errors"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
)

// runPlans runs the plans that are needed and were not given. With a large
// provider every process costs seconds, so each has to earn its place.
func (g *Gatherer) runPlans(ctx context.Context) {
	if g.Offline {
		g.Missing.Plan = "--offline runs no plan, and only a plan shows drift: add --plan FILE, or leave out --offline"
		return
	}
	want := g.Needs.Plans
	if want == evidence.NoPlans {
		return
	}
	local := len(g.Files.Plans) == 0 && !g.planRemotely(ctx)
	if local && want != evidence.Normal && g.Refresh == nil {
		g.Refresh = g.plan(ctx, terraform.RefreshOnly)
	}
	lacks := g.stillLacks(ctx)
	wantsNormal := want == evidence.Normal || want == evidence.Both || want == evidence.Auto && lacks.NormalPlan
	if local && wantsNormal && g.Normal == nil && len(g.Errors) == 0 {
		g.Normal = g.plan(ctx, terraform.Normal)
		lacks = g.stillLacks(ctx)
	}
	if g.Needs.Deep && lacks.UnmaskedPlan && len(g.Errors) == 0 {
		g.planUnmasked(ctx)
	}
}

// refreshCode reads the code again if a private init has downloaded its modules anew.
func (g *Gatherer) refreshCode() {
	if g.session.DataDir() != g.dataDir {
		g.loadCode(g.session)
	}
}

// stillLacks fetches the schemas if they are lacking, and returns what else is.
func (g *Gatherer) stillLacks(ctx context.Context) evidence.Lacks {
	if !g.Needs.Drift || len(g.Plans()) == 0 || ctx.Err() != nil {
		return evidence.Lacks{}
	}
	if g.Schemas == nil && (g.Needs.Schemas || g.lacks().Schemas) {
		if path, err := g.session.Schema(ctx); g.ok(err) {
			g.ok(g.withFile(path, g.readSchemas))
		}
	}
	return g.lacks()
}

func (g *Gatherer) plan(ctx context.Context, mode terraform.Mode) *drift.Plan {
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
