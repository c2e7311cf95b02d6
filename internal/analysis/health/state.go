// Package health describes a state, and holds the rules on whether it is sound.
package health

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

func init() {
	pass.Register(pass.Pass{Topic: pass.State, Rank: 20, Needs: evidence.Needs{State: true}, Run: describeState})
}

func describeState(c *pass.Context) {
	planSummary(c)
	s := c.State
	if s == nil {
		c.Unanswered("state", c.Missing.State)
		return
	}
	out := &report.State{Source: c.StateSource, Partial: s.Partial}
	if c.StateSource == "backend" {
		out.URL = c.StateURL
	}
	c.Out.State = out
	switch {
	case s.Shown:
		out.TerraformVersion = report.UnlessZero(s.TerraformVersion)
		c.NotChecked("serial, lineage and writer of the state: `show -json` has no serial or lineage, and may name its own version; use the state file")
	case c.StateSource == "pull":
		out.Serial, out.Lineage, out.Version = new(s.Serial), new(s.Lineage), new(s.Version)
		c.Note("The version that wrote the state is unknown: `state pull` stamps it with its own, in the current format.")
	case s.Partial || c.Encrypted:
		out.Serial, out.Lineage, out.Version, out.TerraformVersion = report.UnlessZero(s.Serial), report.UnlessZero(s.Lineage), report.UnlessZero(s.Version), report.UnlessZero(s.TerraformVersion)
	default:
		out.Serial, out.Lineage, out.Version, out.TerraformVersion = new(s.Serial), new(s.Lineage), new(s.Version), report.UnlessZero(s.TerraformVersion)
	}
	if c.Encrypted {
		return
	}
	counts := s.Counts()
	out.Counts = &report.Counts{Managed: counts.Managed, Data: counts.Data, Deposed: counts.Deposed, Tainted: counts.Tainted}
	out.ByModule = tally(s.Objects, func(o *state.Object) string { return cmp.Or(o.Address.Module.Module().String(), "root") })
	out.ByProvider = tally(s.Objects, func(o *state.Object) string { return o.Provider.Source })
	out.ByType = tally(s.Objects, func(o *state.Object) string { return o.Address.Type })
}

// tally counts current objects by name, the most first.
func tally(objects []state.Object, nameOf func(*state.Object) string) []report.Tally {
	tallies := []report.Tally{}
	index := map[string]int{}
	for i := range objects {
		object := &objects[i]
		if object.Deposed != "" {
			continue
		}
		name := nameOf(object)
		at, ok := index[name]
		if !ok {
			at, index[name] = len(tallies), len(tallies)
			tallies = append(tallies, report.Tally{Name: name})
		}
		if object.Address.Mode == addr.Data {
			tallies[at].Data++
		} else {
			tallies[at].Managed++
		}
	}
	slices.SortFunc(tallies, func(a, b report.Tally) int {
		return cmp.Or(cmp.Compare(b.Managed+b.Data, a.Managed+a.Data), strings.Compare(a.Name, b.Name))
	})
	return tallies
}

// planSummary describes the plan that says most.
func planSummary(c *pass.Context) {
	plan := c.FullestPlan()
	if plan == nil {
		return
	}
	c.Out.Plan = &report.Plan{
		FormatVersion: plan.JSON.FormatVersion, TerraformVersion: report.UnlessZero(plan.JSON.TerraformVersion), ResourceDrift: len(plan.JSON.ResourceDrift),
	}
	for _, change := range plan.JSON.ResourceChanges {
		if planjson.ActionOf(change.Change) != planjson.NoOp {
			c.Out.Plan.Changes++
		}
	}
}
