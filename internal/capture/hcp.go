package capture

import (
	"context"
	"fmt"
	"time"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

// planRemotely reports false if plans run on this machine. Otherwise it gets just
// one, as each run takes a place in the organization's queue.
func (g *Gatherer) planRemotely(ctx context.Context) bool {
	remote, err := g.session.PlansRemotely(ctx)
	if !g.ok(err) {
		return true
	}
	switch want := g.Needs.Plans; {
	case !remote:
	case want == evidence.RefreshOnly:
		g.Refresh = g.plan(ctx, terraform.RefreshOnly)
	case want == evidence.Normal || g.Needs.Base != "" || !g.readAssessment(ctx):
		g.Normal = g.plan(ctx, terraform.Normal)
	}
	return remote
}

// readAssessment reports false if the workspace has none to go by.
func (g *Gatherer) readAssessment(ctx context.Context) bool {
	assessment, err := g.session.Assessment(ctx)
	if !g.ok(err) || assessment == nil {
		return err != nil
	}
	g.refreshCode()
	g.Assessment, g.assessedAt = g.readPlanAs(assessment.JSONPath, assessedFile), assessment.CreatedAt
	g.Missing.Recent = fmt.Sprintf("drift since %s: this is the workspace's health assessment, %s old; for a speculative run now, add --plans normal",
		assessment.CreatedAt.UTC().Format("2006-01-02 15:04 MST"), age(time.Since(assessment.CreatedAt)))
	return true
}

func age(d time.Duration) string {
	switch hours := int(d.Hours()); {
	case hours >= 48:
		return report.Count(hours/24, "day")
	case hours >= 2:
		return report.Count(hours, "hour")
	default:
		return report.Count(max(0, int(d.Minutes())), "minute")
	}
}
