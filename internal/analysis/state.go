package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

func (a analysis) state() {
	a.sideFiles()
	a.planSummary()
	s := a.State
	if s == nil {
		a.unanswered("state", a.Missing.State)
		return
	}
	out := &report.State{Source: a.StateSource, Partial: s.Partial}
	a.out.State = out
	switch {
	case s.Shown:
		out.TerraformVersion = unlessZero(s.TerraformVersion)
		a.gap("serial, lineage and writer of the state: `show -json` has no serial or lineage, and may name its own version; use the state file")
	case a.StateSource == "pull":
		out.Serial, out.Lineage, out.Version = &s.Serial, &s.Lineage, &s.Version
		a.note("The version that wrote the state is unknown: `state pull` stamps it with its own, in the current format.")
	case s.Partial || a.Encrypted:
		out.Serial, out.Lineage, out.Version, out.TerraformVersion = unlessZero(s.Serial), unlessZero(s.Lineage), unlessZero(s.Version), unlessZero(s.TerraformVersion)
	default:
		out.Serial, out.Lineage, out.Version, out.TerraformVersion = &s.Serial, &s.Lineage, &s.Version, unlessZero(s.TerraformVersion)
	}
	if a.Encrypted {
		return
	}
	a.integrity()
	counts := s.Counts()
	out.Counts = &report.Counts{Managed: counts.Managed, Data: counts.Data, Deposed: counts.Deposed, Tainted: counts.Tainted}
	out.ByModule = tally(s.Objects, func(o *state.Object) string { return cmp.Or(o.Address.Module.Module().String(), "root") })
	out.ByProvider = tally(s.Objects, func(o *state.Object) string { return o.Provider.Source })
	out.ByType = tally(s.Objects, func(o *state.Object) string { return o.Address.Type })
}

func unlessZero[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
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
func (a analysis) planSummary() {
	plan := a.FullestPlan()
	if plan == nil {
		return
	}
	a.out.Plan = &report.Plan{
		FormatVersion: plan.JSON.FormatVersion, TerraformVersion: unlessZero(plan.JSON.TerraformVersion), ResourceDrift: len(plan.JSON.ResourceDrift),
	}
	for _, change := range plan.JSON.ResourceChanges {
		if !change.Change.Actions.NoOp() {
			a.out.Plan.Changes++
		}
	}
}
