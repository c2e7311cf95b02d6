package remedy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/suggest"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// choose makes an item of each entry that the request asks for.
func (w *work) choose() error {
	if err := w.checkNames(); err != nil {
		return err
	}
	all := w.entries()
	// Masked drift is chosen by an address under which there is no other drift.
	onlyMasked := slices.DeleteFunc(slices.Clone(w.Addresses), func(s selector.Selector) bool {
		return slices.ContainsFunc(all, func(i *item) bool { return s.Covers(i.address) && isAgainstCode(i.change) })
	})
	w.masked = map[addr.Instance][]*drift.Change{}
	for _, i := range all {
		if i.change.MaskedBy != nil {
			w.masked[i.address] = append(w.masked[i.address], i.change)
		}
		if w.isChosen(i, onlyMasked) {
			w.items = append(w.items, i)
		}
	}
	var prepare func(*item)
	switch w.Mode {
	case report.Adopt:
		prepare = w.adopt
	case report.IgnoreDrift:
		prepare = w.ignoring()
	case report.Revert:
		prepare = w.revert
	}
	for _, i := range w.items {
		switch {
		case i.change == nil:
		case w.Secrets().IsSecretPlace(i.Address, i.Path):
			i.leave("a key in its address holds a secret, which a patch or a command would have to quote")
		case i.change.Deposed != "":
			i.leave("it is a deposed object, which the next apply destroys")
		case i.change.Class == drift.Deleted && w.IsStranded(i.address):
			i.leave("it may still exist under the provider configuration that it had before: run `tfstrata check`")
		case i.change.Class == drift.Orphan:
			i.leave("it is no longer in the code")
		default:
			prepare(i)
		}
	}
	return nil
}

// checkNames refuses an address or a path that names nothing, which would pass for one with no drift.
func (w *work) checkNames() error {
	var objects []*state.Object
	attributes := map[string]bool{}
	for address, o := range w.objects {
		objects = append(objects, &state.Object{Address: address})
		if w.covers(address) {
			for name := range o.attributes {
				attributes[name] = true
			}
		}
	}
	for _, change := range w.Drift().Changes { // a deleted object is in no plan's state
		objects = append(objects, &state.Object{Address: change.Address})
	}
	for _, address := range w.Addresses {
		if _, err := address.Resolve(objects, w.Code); err != nil {
			return err
		}
	}
	for _, path := range w.Paths {
		if name := path[0].Attr; !attributes[name] {
			return fmt.Errorf("no object that was chosen has the attribute %s: %s", name,
				suggest.Fix(name, slices.Sorted(maps.Keys(attributes)), "`tfstrata drift` shows the paths that drifted"))
		}
	}
	return nil
}

// entries pairs each change with its entry in the report, which has them in the same order.
func (w *work) entries() (items []*item) {
	changes, leads := w.Drift().Changes, w.Report.Leading()
	for at := range changes {
		change, entry := &changes[at], &w.Report.Drift[at]
		items = append(items, &item{
			FixEntry: &report.FixEntry{Address: entry.Address, Path: entry.Path, Drift: entry},
			address:  change.Address, resource: change.Address.Resource(), change: change, leads: leads(*entry),
		})
	}
	return items
}

// isChosen takes what drift would have the user act on. Naming an entry also chooses one that the
// settings accept, and masked drift unless there is other drift under the same address.
func (w *work) isChosen(i *item, onlyMasked []selector.Selector) bool {
	isMasked := i.change.Class == drift.Masked
	switch {
	case !w.covers(i.address) || !w.coversPath(i.change.Path), isMasked && w.Mode == report.IgnoreDrift:
		return false
	case isMasked && w.Mode == report.Revert && !i.leads && len(w.Addresses)+len(w.Paths) == 0:
		return false
	case i.Drift.CallsForAction() || i.leads:
		return true
	case len(w.Addresses)+len(w.Paths) == 0 || !isMasked && !isAgainstCode(i.change):
		return false
	case !isMasked || len(w.Paths) > 0:
		return true
	}
	return slices.ContainsFunc(onlyMasked, func(s selector.Selector) bool { return s.Covers(i.address) })
}

func isAgainstCode(change *drift.Change) bool {
	return change.Contradicts != nil || slices.Contains([]drift.Class{drift.Unmasked, drift.Unconfigured, drift.Deleted, drift.UnknownClass}, change.Class)
}

func (w *work) covers(instance addr.Instance) bool {
	return len(w.Addresses) == 0 || slices.ContainsFunc(w.Addresses, func(s selector.Selector) bool { return s.Covers(instance) })
}

func (w *work) coversPath(path addr.Path) bool {
	return len(w.Paths) == 0 || slices.ContainsFunc(w.Paths, func(p addr.Path) bool { return len(path) > 0 && p.Overlaps(path) })
}

// exposure returns what an entry leaves open, without what the next apply does about it, or "".
func exposure(i *item) string {
	return i.Drift.Exposes[:max(strings.LastIndex(i.Drift.Exposes, ", and "), 0)]
}
