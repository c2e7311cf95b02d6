// Package diff says what happened between snapshots of a state, or between lock files.
package diff

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// Stacks compares the states and the lock files of two stacks, as far as both have
// them. The newer one's redactor then knows the secrets of both.
func Stacks(older, newer *facts.Facts) *report.Stack {
	c := pass.NewContext(newer, pass.Question{})
	c.Out.Name = older.Name + " → " + newer.Name
	c.Out.Errors = slices.Compact(append(c.Out.Errors, slices.Concat(older.Errors, newer.Errors)...))
	c.Out.Notes = slices.Compact(slices.Concat(older.Notes, newer.Notes))
	newer.Secrets().Merge(older.Secrets())
	if older.WholeState() != nil && newer.WholeState() != nil {
		diffStates(c, older.Stack)
	} else if older.Code != nil && newer.Code != nil {
		c.NotChecked("the states: %s", cmp.Or(older.Missing.State, newer.Missing.State, "one could not be read"))
	}
	if older.Lock != nil && newer.Lock != nil {
		diffLocks(c, older.Lock)
	}
	if c.Out.Diff == nil && len(c.Out.Errors) == 0 {
		c.Out.Errors = append(c.Out.Errors, nothingAlike(older.Stack, newer.Stack))
	}
	return c.Out
}

func nothingAlike(older, newer *evidence.Stack) string {
	for _, pair := range [][2]*evidence.Stack{{older, newer}, {newer, older}} {
		switch folder, other := pair[0], pair[1]; {
		case folder.Code == nil:
		case other.Code == nil && other.Lock != nil:
			return folder.Name + ": " + folder.Missing.Lock
		case folder.WholeState() == nil:
			return folder.Name + ": " + folder.Missing.State
		}
	}
	return older.Name + " and " + newer.Name + " hold nothing alike: give two states, or two lock files"
}

func diffStates(c *pass.Context, older *evidence.Stack) {
	before, after := trustedState(c, older), trustedState(c, c.Stack)
	schemas := cmp.Or(c.Schemas, older.Schemas)
	diff := compare.States(before, after, schemas)
	changes := changeWriter{value.NewShapes(schemas), c.Secrets()}.changes(diff)
	c.Out.Diff = &report.Diff{Older: new(snapshotInfo(older.Name, before)), Newer: new(snapshotInfo(c.Name, after)), Changes: changes}
	for _, anomaly := range diff.Anomalies {
		reportAnomaly(c, anomaly, older.Name, c.Name, compare.Summarize(before), compare.Summarize(after))
	}
}

// trustedState returns a stack's state as far as it can be trusted, and says what it cannot show.
func trustedState(c *pass.Context, stack *evidence.Stack) *state.State {
	s := *stack.State
	switch {
	case stack.StateSource == "plan":
		c.NotChecked("serial and lineage of %s: a plan does not record them, and its state is as the refresh left it", stack.Name)
	case s.Shown:
		c.NotChecked("serial, lineage and provider aliases of %s: `show -json` does not record them; use the state file or `state pull`", stack.Name)
	case s.Lineage == "":
		c.NotChecked("whether the snapshots share a history: %s records no lineage", stack.Name)
	}
	if stack.StateSource == "pull" {
		s.TerraformVersion = ""
	}
	return &s
}

func snapshotInfo(name string, s *state.State) report.SnapshotInfo {
	info := report.SnapshotInfo{Name: name, Managed: s.Counts().Managed}
	if !s.Shown {
		// Copies, so that the report does not keep the whole state alive.
		info.Version, info.Serial, info.Lineage, info.TerraformVersion = new(s.Version), new(s.Serial), new(s.Lineage), report.UnlessZero(s.TerraformVersion)
	}
	return info
}
