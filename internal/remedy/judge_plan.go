package remedy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// prover holds the plans by which edits are judged.
type prover struct {
	// baseline is the plan with no edit, and isCopy is set once that is of a scratch copy too.
	baseline *drift.Plan
	isCopy   bool
	// volatile holds the objects and attributes that differ between any two plans, as with a clock.
	volatile map[report.Place]bool
	// proof is the plan with all the edits that hold, or nil.
	proof *drift.Plan
}

func (w *work) plan(d *draft, targets []string) (*drift.Plan, error) {
	files := maps.Clone(d.files)
	if w.Checkout.Unit != nil {
		delete(files, w.Checkout.Unit.Site().File()) // its inputs are in the environment
	}
	return w.Checkout.Plan(evidence.Edited{Files: files, Env: d.env, Targets: targets, Unprotected: w.Protected && targets == nil})
}

// judgeCodeAndPlan holds edits against a plan of a scratch copy: the chosen drift is gone, and nothing else changes.
func (w *work) judgeCodeAndPlan(items []*item) (verdict, error) {
	d, faults := w.judgedDraft(items)
	if len(faults) > 0 {
		return faults, nil
	}
	trial, failure := w.plan(d, nil)
	if w.baseline == nil && w.Planned() {
		w.baseline = w.Normal
	}
	// The stack's own plan serves for comparison, until a fault may be the copy's and not the edits'.
	if !w.isCopy && (w.baseline == nil || failure != nil || w.otherFault(trial, items) != "") {
		if err := w.planBaseline(); err != nil {
			return nil, err
		}
	}
	if failure != nil {
		return verdict{nil: "the plan fails with the edit: " + oneLine(failure)}, nil
	}
	faults, changes := verdict{}, w.changesIn(trial)
	for _, i := range items {
		if why := w.ownFault(i, changes); why != "" {
			faults[i] = why
		}
	}
	if why := w.otherFault(trial, items); why != "" {
		faults[nil] = why
	}
	if len(faults) == 0 {
		w.proof = trial
	}
	return faults, nil
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

func (w *work) planBaseline() error {
	baseline, err := w.plan(w.original, nil)
	if err != nil {
		return fmt.Errorf("no patch can be proved, as a scratch copy of the stack cannot be planned: %w", err)
	}
	w.volatile = map[report.Place]bool{}
	if w.baseline != nil {
		before := w.changesIn(w.baseline)
		for address, p := range w.changesIn(baseline) {
			for _, d := range differences(before[address], p) {
				w.volatile[report.Place{Address: address.String(), Path: d.Path.String()}] = true
			}
		}
	}
	w.baseline, w.isCopy = baseline, true
	return nil
}

// differences returns the deltas of a later plan that an earlier one neither has nor leaves open.
func differences(earlier, later planned) []value.Delta {
	return slices.DeleteFunc(slices.Clone(later.deltas), func(d value.Delta) bool {
		return earlier.touches(d.Path) && (earlier.isOpen(d.Path) || value.Equal(value.Get(earlier.after, d.Path), d.After, later.shape.At(d.Path)))
	})
}

// ownFault says why a plan does not bear an item out, or returns "".
func (w *work) ownFault(i *item, changes plannedChanges) string {
	p, isPlanned := changes[i.address]
	switch {
	case i.change == nil:
		return ""
	case i.deletes() && isPlanned:
		return "with the edit, the plan still creates it"
	case w.Mode == report.Revert && (!p.touches(i.change.Path) || !value.Equal(value.Get(p.after, i.change.Path), i.change.Recorded, p.shape.At(i.change.Path))):
		return "the plan does not undo it even where the code asks for that"
	case w.Mode != report.Revert && p.touches(pathsOf(i.change)...) && p.replaces():
		return "with the edit, the plan still replaces the object and changes this"
	case w.Mode != report.Revert && p.touches(pathsOf(i.change)...):
		return "with the edit, the plan still changes it"
	default:
		return ""
	}
}

// otherFault names what a plan does otherwise than the baseline, beyond the items.
func (w *work) otherFault(trial *drift.Plan, items []*item) string {
	before, after := w.changesIn(w.baseline), w.changesIn(trial)
	edited, chosen := byObject(items), byObject(w.items)
	var added, hidden []string
	for _, address := range slices.SortedFunc(maps.Keys(after), addr.Instance.Compare) {
		if what := w.addedTo(address, before[address], after[address], edited[address]); what != "" {
			added = append(added, what)
		}
	}
	for _, address := range slices.SortedFunc(maps.Keys(before), addr.Instance.Compare) {
		if what := w.hiddenOf(address, before[address], after[address], chosen[address]); what != "" {
			hidden = append(hidden, what)
		}
	}
	switch {
	case len(added) > 0:
		return "with the edit, the plan would also " + report.List(added, 3)
	case len(hidden) > 0:
		return "the edit would also keep the plan from changing " + report.List(hidden, 3)
	default:
		return ""
	}
}

// addedTo says what more a plan does to an object than an earlier one, or returns "".
func (w *work) addedTo(address addr.Instance, earlier, later planned, own objectItems) string {
	if later.action != earlier.action && later.action != planjson.Update {
		return string(later.action) + " " + address.String()
	}
	for _, d := range differences(earlier, later) {
		if !own.concerns(d) && !later.isFollowing(d) && !w.volatile[report.Place{Address: address.String(), Path: d.Path.String()}] {
			return "change " + d.Path.String() + " of " + address.String()
		}
	}
	if earlier.action == "" && !slices.ContainsFunc(later.deltas, own.concerns) {
		return "update " + address.String()
	}
	return ""
}

// objectItems are the items of one object, with the paths of their changes.
type objectItems struct {
	items []*item
	paths *value.PathIndex
}

func byObject(items []*item) map[addr.Instance]objectItems {
	objects := map[addr.Instance]objectItems{}
	for _, i := range items {
		if i.change == nil {
			continue
		}
		own := objects[i.address]
		own.paths = cmp.Or(own.paths, &value.PathIndex{})
		for _, path := range pathsOf(i.change) {
			own.paths.Add(path, len(own.items))
		}
		own.items = append(own.items, i)
		objects[i.address] = own
	}
	return objects
}

// concerns reports whether a delta is at the path of one of the items.
func (o objectItems) concerns(d value.Delta) bool { return len(o.paths.Overlapping(d.Path)) > 0 }

// hiddenOf names a change that a later plan no longer makes, though it was neither chosen nor a consequence of another.
func (w *work) hiddenOf(address addr.Instance, earlier, later planned, own objectItems) string {
	if earlier.replaces() && len(own.items) > 0 || slices.ContainsFunc(own.items, (*item).deletes) || w.isDownstream(address) {
		return ""
	}
	for _, d := range earlier.deltas {
		if !own.concerns(d) && !earlier.isFollowing(d) && !earlier.isOpen(d.Path) && !later.touches(d.Path) {
			return d.Path.String() + " of " + address.String()
		}
	}
	if len(earlier.deltas) == 0 && later.action == "" && len(own.items) == 0 {
		return address.String()
	}
	return ""
}

// isDownstream reports whether another object's drift or planned change is a cause of an object's own.
func (w *work) isDownstream(address addr.Instance) bool {
	pending := w.Drift().Pending
	at, found := slices.BinarySearchFunc(pending, address, func(p drift.Pending, a addr.Instance) int { return p.Address.Compare(a) })
	return found && slices.ContainsFunc(pending[at].Reasons, func(r drift.Reason) bool { return r.Origin == drift.CauseDrift && r.Start != address })
}

// settleFollowers settles what has no edit of its own, but is gone from the plan by those of others.
func (w *work) settleFollowers() {
	if w.proof == nil || w.Mode == report.Revert {
		return
	}
	before, after := w.changesIn(w.baseline), w.changesIn(w.proof)
	for _, i := range w.items {
		if i.isLeft() && i.change != nil && !i.deletes() && before[i.address].touches(pathsOf(i.change)...) && w.ownFault(i, after) == "" {
			i.Why, i.edits = "", nil
		}
	}
}

// changedOutputs names those that the patch gives another value.
func (w *work) changedOutputs() (names []string) {
	if w.proof == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(w.proof.JSON.OutputChanges)) {
		before, after := w.baseline.JSON.OutputChanges[name], w.proof.JSON.OutputChanges[name]
		if before != nil && after != nil && !value.Equal(before.After, after.After, nil) {
			names = append(names, name)
		}
	}
	return names
}
