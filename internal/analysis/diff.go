package analysis

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/lockfile"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// Diff compares the states and the lock files of two stacks, as far as both have
// them. The report that it returns is redacted.
func Diff(older, newer *evidence.Stack, q Question) *report.Stack {
	a := analysis{newer, q, newStack(older.Name + " → " + newer.Name)}
	a.out.Errors = slices.Compact(append(a.out.Errors, slices.Concat(older.Errors, newer.Errors)...))
	a.out.Notes = slices.Compact(slices.Concat(older.Notes, newer.Notes))
	redactor := newer.Redactor()
	redactor.Merge(older.Redactor())
	if older.WholeState() != nil && newer.WholeState() != nil {
		a.diffStates(older, redactor)
	} else if older.Code != nil && newer.Code != nil {
		a.gap("the states: %s", cmp.Or(older.Missing.State, newer.Missing.State, "one could not be read"))
	}
	if older.Lock != nil && newer.Lock != nil {
		a.diffLocks(older.Lock)
	}
	if a.out.Diff == nil && len(a.out.Errors) == 0 {
		a.out.Errors = append(a.out.Errors, nothingAlike(older, newer))
	}
	return a.finish(redactor)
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

func (a analysis) diffStates(older *evidence.Stack, redactor *redact.Redactor) {
	before, after := a.side(older), a.side(a.Stack)
	schemas := cmp.Or(a.Schemas, older.Schemas)
	diff := compare.States(before, after, schemas)
	changes := changeWriter{value.NewShapes(schemas), redactor}.changes(diff)
	a.out.Diff = &report.Diff{Older: new(snapshotInfo(older.Name, before)), Newer: new(snapshotInfo(a.Name, after)), Changes: changes}
	for _, anomaly := range diff.Anomalies {
		a.find(anomalyFinding(anomaly, older.Name, a.Name, compare.Summarize(before), compare.Summarize(after)))
	}
}

// side returns a stack's state as far as it can be trusted, and says what it cannot show.
func (a analysis) side(stack *evidence.Stack) *state.State {
	s := *stack.State
	switch {
	case stack.StateSource == "plan":
		a.gap("serial and lineage of %s: a plan does not record them, and its state is as the refresh left it", stack.Name)
	case s.Shown:
		a.gap("serial, lineage and provider aliases of %s: `show -json` does not record them; use the state file or `state pull`", stack.Name)
	case s.Lineage == "":
		a.gap("whether the snapshots share a history: %s records no lineage", stack.Name)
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
		info.Version, info.Serial, info.Lineage, info.TerraformVersion = new(s.Version), new(s.Serial), new(s.Lineage), unlessZero(s.TerraformVersion)
	}
	return info
}

func anomalyFinding(anomaly compare.Anomaly, olderName, newerName string, older, newer compare.Summary) report.Finding {
	var nowhere report.Position
	switch anomaly {
	case compare.LineageChanged:
		return rules.LineageChanged.Finding("", nowhere, "%s has lineage %q and %s has %q, so they do not share a history.", olderName, older.Lineage, newerName, newer.Lineage)
	case compare.SerialRollback:
		return rules.SerialRollback.Finding("", nowhere, "The serial went back from %d in %s to %d in %s.", older.Serial, olderName, newer.Serial, newerName)
	case compare.SerialConflict:
		return rules.SerialConflict.Finding("", nowhere, "%s and %s both have serial %d, and differ: a hand edit or a fork.", olderName, newerName, newer.Serial)
	default:
		return rules.StateShrunk.Finding("", nowhere, "The managed instances fell from %d in %s to %d in %s.", older.Managed, olderName, newer.Managed, newerName)
	}
}

func (a analysis) diffLocks(older *lockfile.File) {
	a.out.Diff = cmp.Or(a.out.Diff, &report.Diff{})
	a.out.Diff.Providers = []report.ProviderChange{}
	for _, change := range lockfile.Compare(older, a.Lock) {
		before, after := change.Before, change.After
		entry := report.ProviderChange{
			Address: change.Address, Action: string(change.Action), Before: before.Version, After: after.Version,
			HashesAdded: hashTexts(change.HashesAdded), HashesRemoved: hashTexts(change.HashesRemoved),
		}
		if before.Constraints != after.Constraints && before.Address == after.Address {
			entry.Constraints = &report.PropertyChange{Name: "constraints", Before: before.Constraints, After: after.Constraints}
		}
		a.out.Diff.Providers = append(a.out.Diff.Providers, entry)
		if change.Action == lockfile.HashesReplaced {
			a.find(rules.HashesReplaced.Finding(change.Address, report.Position{File: a.LockName, Line: after.Line},
				"The version is still %s, but its hashes are not: %d went and %d came. Either the file was tampered with, or it was made anew for another platform.",
				after.Version, len(change.HashesRemoved), len(change.HashesAdded)))
		}
	}
}

func hashTexts(hashes []lockfile.Hash) (texts []string) {
	for _, hash := range hashes {
		texts = append(texts, string(hash))
	}
	return texts
}
