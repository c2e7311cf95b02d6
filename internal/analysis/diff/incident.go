package diff

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// incident is a write that did harm, with those that added to it.
type incident struct {
	// good is the last state before it, or nil.
	good    *write
	harmful []*write
	// left is the state that they left, or nil for none. undone holds the places where that differs from good.
	left   *write
	undone places
	// restoredBy is the write since which nothing is lost, or nil.
	restoredBy *write
	// byApply is set where an apply took the objects out of the state, so that they are really gone.
	byApply bool
}

func (i *incident) kind() report.Harm { return i.harmful[0].step.Harm }

// isRetirement reports whether just a state with no objects was deleted, as `workspace delete` does.
func (i *incident) isRetirement() bool {
	return len(i.harmful) == 1 && i.kind() == report.Deleted && i.good != nil && i.good.Version.Content == evidence.Readable && i.good.Managed == 0
}

// isFault reports false for what a destroy or a split does too.
func (i *incident) isFault() bool { return i.kind() != report.Emptied && i.kind() != report.Shrunk }

// harmOf judges a write by the one before it, which may be nil.
func harmOf(w, before *write) report.Harm {
	isGone := func(w *write) bool {
		return w.Version.Content == evidence.Deleted || w.Version.Content == evidence.Empty
	}
	switch {
	case w.Version.Content == evidence.Damaged:
		return report.Damaged
	case isGone(w) && (before == nil && w.Version.Content == evidence.Empty || before != nil && isGone(before)):
		return "" // azurerm starts with an empty blob, to take a lease on
	case isGone(w):
		return report.Deleted
	case len(w.anomalies) == 0, before.step.Restores && w.Version.Content == evidence.Readable && len(w.touched) == 0: // a restore may take two writes
		return ""
	case w.anomalies[0] == compare.Shrunk && w.Managed == 0:
		return report.Emptied
	default:
		return map[compare.Anomaly]report.Harm{
			compare.LineageChanged: report.OtherLineage, compare.SerialRollback: report.Rollback, compare.SerialConflict: report.Conflict, compare.Shrunk: report.Shrunk,
		}[w.anomalies[0]]
	}
}

// findIncidents goes through the writes in order, and marks their steps.
func (c *timelineWriter) findIncidents(writes []*write) (all, open []*incident) {
	var before, lastState *write
	for _, w := range writes {
		if w.Version.Content == evidence.Unread {
			continue
		}
		harm := harmOf(w, before)
		restored := slices.IndexFunc(open, func(i *incident) bool { return c.restores(w, harm, before, i) })
		switch {
		case restored >= 0:
			for _, i := range open[restored:] {
				i.restoredBy = w
			}
			w.step.Restores, open = true, open[:restored]
		case harm != "":
			i := c.takeHarm(w, harm, continued(open, w, harm, before), lastState)
			if open = slices.DeleteFunc(open, func(other *incident) bool { return other == i }); i.restoredBy == nil && !i.byApply {
				open = append(open, i)
			}
			if !slices.Contains(all, i) {
				all = append(all, i)
			}
		}
		if before = w; w.isState() {
			lastState = w
		}
	}
	return all, open
}

// continued returns the open incident that a harmful write adds to, as an attempt to restore the wrong version does, or nil.
func continued(open []*incident, w *write, harm report.Harm, before *write) *incident {
	for _, i := range slices.Backward(open) {
		// A state that shrank may well be the one to go back to.
		follows := (slices.Contains(i.harmful, before) || !before.isState()) && before.step.Harm != report.Shrunk
		returns := harm == report.OtherLineage && i.good != nil && i.good.Lineage == w.Lineage
		if follows || returns {
			return i
		}
	}
	return nil
}

// takeHarm returns the incident of a harmful write: the given one, or if that is nil, a new one.
func (c *timelineWriter) takeHarm(w *write, harm report.Harm, i *incident, lastState *write) *incident {
	w.step.Harm = harm
	underApply, isRemoval := w.Version.Operation == "apply", harm == report.Emptied || harm == report.Shrunk
	// No apply lowers a serial or writes what is no state, so its lock was just held in the same second.
	if w.Version.WriterInDoubt || underApply && !isRemoval && harm != report.OtherLineage {
		w.step.Writer, underApply = "", false
	}
	if underApply && isRemoval {
		return &incident{good: lastState, harmful: []*write{w}, byApply: true}
	}
	i = cmp.Or(i, &incident{good: lastState})
	c.addHarm(i, w)
	return i
}

func (c *timelineWriter) addHarm(i *incident, w *write) {
	// After a wipe, the next run starts a lineage of its own. What it writes is work, not damage.
	wasWiped := len(i.harmful) > 0 && (i.left == nil || i.left.Version.Content == evidence.Readable && i.left.Managed == 0)
	i.harmful = append(i.harmful, w)
	if !w.isState() || wasWiped && (i.good == nil || w.Lineage != i.good.Lineage) {
		i.left, i.undone = nil, nil
		return
	}
	i.left = w
	if diff, ok := c.compare(i.good, w); ok {
		i.undone = placesIn(diff)
		// A migration takes the place of the empty state that a new workspace starts with.
		if isMigration := i.good.Managed == 0 && i.good.Serial <= 1 && i.good.Lineage != w.Lineage; len(i.undone) == 0 || isMigration {
			i.restoredBy = w
		}
	}
}

// restores reports whether a write brings back all that an incident lost.
func (c *timelineWriter) restores(w *write, harm report.Harm, before *write, i *incident) bool {
	switch {
	case !w.isState():
		return false
	case i.good == nil:
		return true
	case harm != "" && i.kind() == report.Shrunk:
		return false
	case !before.isState() && w.Lineage == i.good.Lineage && len(w.anomalies) == 0 && !slices.ContainsFunc(i.harmful, (*write).isState):
		return true // the history goes on where it broke off
	case w.Version.Repeats != "" && (w.Version.Repeats == i.good.Version.ID || w.Version.Repeats == i.good.Version.Repeats):
		return true
	case i.left == nil && w.Managed < i.good.Managed, i.left != nil && !i.undone.meets(w.touched):
		return false // which spares reading both again
	}
	diff, ok := c.compare(i.good, w)
	return ok && i.lostIn(diff).Empty()
}

// lostIn takes from the differences to the last good version those that the incident caused.
func (i *incident) lostIn(fromGood *compare.Diff) *compare.Diff {
	if i.left != nil {
		return i.undone.of(fromGood)
	}
	lost := &compare.Diff{Objects: slices.Clone(fromGood.Objects), Outputs: slices.Clone(fromGood.Outputs)}
	lost.Objects = slices.DeleteFunc(lost.Objects, func(o compare.Object) bool { return o.Action == compare.Added })
	lost.Outputs = slices.DeleteFunc(lost.Outputs, func(o compare.Output) bool { return o.Action == compare.Added })
	return lost
}

// compare reads two states again. One may be nil, for none. It reports false if either cannot be read.
func (c *timelineWriter) compare(older, newer *write) (*compare.Diff, bool) {
	ends := slices.DeleteFunc([]*write{older, newer}, func(w *write) bool { return w == nil })
	if len(ends) == 0 || slices.ContainsFunc(ends, func(w *write) bool { return w.Version.Content != evidence.Readable }) {
		return nil, false
	}
	step, ok := c.history.Between(ends[0].Entry, ends[len(ends)-1].Entry)
	switch {
	case !ok:
		return nil, false
	case older == newer:
		return &compare.Diff{}, true
	case older == nil:
		step.Older = &state.State{}
	case newer == nil:
		step.Older, step.Newer = step.Newer, &state.State{}
	}
	return compare.States(step.Older, step.Newer, c.history.Schemas), true
}
