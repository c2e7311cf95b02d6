package capture

import (
	"context"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
)

// tryBlocks plans the moved blocks that check proposes. That it cannot is no fault of the run.
func (g *Gatherer) tryBlocks(ctx context.Context) {
	if g.Propose == nil || !g.Planned() || g.plansGiven || len(g.Errors) > 0 || ctx.Err() != nil {
		return
	}
	blocks := g.Propose()
	if blocks == "" {
		return
	}
	g.Trial = &evidence.Trial{Blocks: blocks}
	saved, err := g.session.PlanWith(ctx, blocks)
	switch {
	case ctx.Err() != nil:
		g.ok(err)
	case err != nil:
		g.Trial.Failure, g.Trial.Diagnostics = strings.Join(strings.Fields(err.Error()), " "), diagnosticsOf(err)
	default:
		g.Trial.Plan = g.readPlanAs(saved.JSONPath, trialFile)
	}
}
