package remedy

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/remedy/follow"
	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// ignoring adds the items that mend entries of ignore_changes, and returns what readies each of the others.
func (w *work) ignoring() func(*item) {
	mends, blocksAt := map[addr.Resource][]*item{}, w.blocksByPos()
	for _, mend := range w.mends() {
		w.items, mends[mend.resource] = append(w.items, mend), append(mends[mend.resource], mend)
	}
	return func(i *item) { w.ignore(i, mends[i.resource], blocksAt) }
}

// ignore readies an item to put its path under ignore_changes. The mends are those of its resource.
func (w *work) ignore(i *item, mends []*item, blocksAt map[config.Pos][]string) {
	block := w.Code.Resource(i.resource)
	switch {
	case i.change.Class == drift.Deleted:
		i.leave("ignore_changes cannot keep an object from being created again: use --adopt or --revert")
		return
	case !i.change.Outside() || i.change.Contradicts != nil:
		i.leave("no plan changes it, so ignore_changes has no bearing on it")
		return
	case block == nil:
		i.leave("the code of its module is not at hand")
		return
	case slices.ContainsFunc(block.Ignores, func(rule config.Ignore) bool { return rule.All }):
		i.leave("its block ignores all changes already")
		return
	}
	i.next = func(code *follow.Code) (*hcledit.Edit, error) {
		return code.Ignore(i.resource, w.ignorablePaths(i), w.original.Code)
	}
	// Where a rule was meant to cover it, mending that rule is the edit.
	for _, mend := range mends {
		if slices.ContainsFunc(mend.instead, func(path addr.Path) bool { return path.Contains(i.change.Path) }) {
			i.next = mend.next
		}
	}
	switch {
	case exposure(i) != "":
		i.Caution = exposure(i) + ", and with this no plan will show or undo that"
	case len(blocksAt[block.Pos]) > 1 || i.address.Keys() != "":
		i.Caution = "the rule holds for every instance of " + report.List(blocksAt[block.Pos], 3)
	}
}

// blocksByPos names the resources that each block makes, in each call of its module.
func (w *work) blocksByPos() map[config.Pos][]string {
	names := map[config.Pos][]string{}
	for _, resource := range w.Code.Resources() {
		names[resource.Pos] = append(names[resource.Pos], resource.Address.String())
	}
	return names
}

// ignorablePaths returns the narrowest entry first. One with an index works only
// while both sides have that element, so the list around it follows.
func (w *work) ignorablePaths(i *item) (paths []addr.Path) {
	shape, path := w.objects[i.address].shape, slices.Clone(i.change.Path)
	for at, step := range path {
		// In a value of dynamic type a key in brackets would cover all the keys.
		if outer := shape.At(path[:at]); outer != nil && outer.Kind() == value.Unknown && hclsyntax.ValidIdentifier(step.Key.Name()) {
			path[at] = addr.Step{Attr: step.Key.Name()}
		}
	}
	paths = append(paths, path)
	for at, step := range slices.Backward(path) {
		if step.Key.Kind() == addr.CountKey {
			paths = append(paths, path[:at])
		}
	}
	return paths
}

// mends returns an item for each entry of ignore_changes that cannot work.
func (w *work) mends() (items []*item) {
	for _, use := range w.Drift().Rules {
		isChosen := len(w.Addresses) == 0 || slices.ContainsFunc(w.Addresses, func(s selector.Selector) bool { return s.CoversResource(use.Resource) })
		if use.Status != drift.Ineffective || !isChosen || !slices.ContainsFunc(append(slices.Clip(use.Instead), use.Rule.Path), w.coversPath) {
			continue
		}
		i := &item{FixEntry: &report.FixEntry{Address: use.Resource.String(), Path: use.Rule.Text, Mends: true}, resource: use.Resource, instead: use.Instead}
		i.next = func(code *follow.Code) (*hcledit.Edit, error) {
			if len(use.Instead) == 0 {
				return nil, errors.New(use.Reason + ", and no other entry is known to work")
			}
			return code.Mend(use.Resource, use.Rule.Path, use.Instead)
		}
		items = append(items, i)
	}
	return items
}
