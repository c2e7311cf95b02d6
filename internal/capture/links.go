package capture

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
)

// link finds the stacks that this one reads, and those that read it.
func (g *Gatherer) link(ctx context.Context) {
	readers := g.Needs.Readers || g.Needs.ReadersOfChanges && g.mayChangeOutputs()
	if g.Estate == nil || !g.Needs.Reads && !readers || ctx.Err() != nil {
		return
	}
	q := estate.Question{
		Own:  &estate.Member{Dir: estate.RealPath(g.Target), Code: g.Code, Inputs: g.Variables()},
		Name: g.Name, Workspace: g.Workspace, Readers: readers,
	}
	if g.unit != nil {
		q.Own.Unit = g.unit.Unit
	}
	if g.dropsOutputs() {
		q.Base = g.BaseName
	}
	links, err := g.Estate.Links(ctx, q)
	g.Links = links
	g.ok(err)
	if g.Propose != nil {
		g.excuseAwaited()
	}
}

func (g *Gatherer) mayChangeOutputs() bool {
	if g.dropsOutputs() {
		return true
	}
	if g.Planned() {
		return len(planjson.ChangedOutputs(g.Normal.JSON)) > 0
	}
	return g.Code != nil && len(g.Code.Root.Outputs) > 0
}

func (g *Gatherer) dropsOutputs() bool { return len(g.DroppedOutputs()) > 0 }

// excuseAwaited takes back the errors of a plan that failed only for want of outputs which the
// other stack's code declares. A change that updates both sides is in that state until the first is applied.
func (g *Gatherer) excuseAwaited() {
	failures := slices.Clone(g.Errors)
	if len(g.Errors) == 1 && len(g.Diagnostics) > 0 {
		failures = nil
		for _, diagnostic := range g.Diagnostics {
			failures = append(failures, diagnostic.Detail)
		}
	}
	var stacks []string
	reads := slices.Clone(g.Links.Reads)
	for _, failure := range failures {
		explains := func(r evidence.Read) bool {
			return !r.IsIdle() && strings.Contains(failure, fmt.Sprintf("attribute named %q", r.Output))
		}
		if !slices.ContainsFunc(reads, explains) || slices.ContainsFunc(reads, func(r evidence.Read) bool { return explains(r) && !r.Declared }) {
			return
		}
		for i, r := range reads {
			if explains(r) {
				reads[i].Awaited, stacks = true, append(stacks, r.Stack)
			}
		}
	}
	if stacks == nil || slices.ContainsFunc(reads, evidence.Read.IsBroken) {
		return
	}
	slices.Sort(stacks)
	g.Links.Reads, g.Errors, g.Diagnostics, g.Refresh, g.Normal = reads, nil, nil, nil, nil
	g.Missing.Plan, g.Missing.Expected = "it cannot be planned until "+report.List(slices.Compact(stacks), 3)+" is applied", true
	g.Missing.Parts = append(g.Missing.Parts, "what the next apply does: "+g.Missing.Plan)
	if g.readsAlone() && g.State == nil {
		g.Missing.State = g.Missing.Plan
	}
}
