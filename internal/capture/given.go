package capture

import (
	"context"
	"errors"
	"io"

	"github.com/tfstrata/tfstrata/internal/capture/fit"
	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/input"
)

// plansOnGivenState reports whether --state names the state that this run is to plan against.
func (g *Gatherer) plansOnGivenState() bool {
	return g.Files.State != "" && !g.Offline && g.Needs.Plans != evidence.NoPlans && (len(g.Files.Plans) == 0 || g.Needs.Deep)
}

// useGivenState makes the plans start from the file of --state, if there is one. It reports false if they cannot.
func (g *Gatherer) useGivenState(ctx context.Context) bool {
	const fix = "or add --plan FILE with a plan of that state, or --offline"
	if g.givenState == nil {
		return true
	}
	defer func() { g.givenState = nil }() // once is enough
	if g.StateSource == "show" {
		return g.ok(errors.New("--state holds the output of `show -json`, which Terraform cannot plan against: give the state itself, " + fix))
	}
	err := g.givenState(func(r io.Reader) error {
		_, text, err := input.Sniff(r)
		if err != nil {
			return err
		}
		return g.session.UseState(ctx, text)
	})
	if errors.Is(err, terraform.ErrRemotePlans) {
		err = errors.New("this workspace plans remotely, and only against its own state: leave out --state, " + fix)
	}
	if err == nil {
		g.Notes = append(g.Notes, "The plans start from the file of --state, not from the stack's own state.")
	}
	return g.ok(err)
}

// checkGivenPlans refuses the saved plans unless they fit the code, the state and one another.
// What they hold is still learnt, as the message may name a key that is secret.
func (g *Gatherer) checkGivenPlans() {
	if !g.plansGiven {
		return
	}
	doubt, err := fit.Check(g.Stack)
	g.Missing.Fit = doubt
	if g.ok(err) {
		return
	}
	for _, plan := range g.Plans() {
		g.Secrets.LearnPlan(plan.JSON)
	}
	g.Refresh, g.Normal, g.Unmasked, g.Missing.Plan = nil, nil, nil, "the plan was refused"
}
