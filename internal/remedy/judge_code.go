package remedy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// judgeCode holds edits against what the code alone shows. That needs no plan, and
// it sees a shared value change where ignore_changes would hide that from one.
func (w *work) judgeCode(items []*item) (verdict, error) {
	_, faults := w.judgedDraft(items)
	return faults, nil
}

func (w *work) judgedDraft(items []*item) (*draft, verdict) {
	d, faults := w.draft(items)
	if len(faults) > 0 {
		return d, faults
	}
	for _, fault := range []func(*draft, []*item) string{w.sharedFault, w.danglingFault, w.unmetFault} {
		if why := fault(d, items); why != "" {
			return d, verdict{nil: why}
		}
	}
	return d, w.secretFaults(d, items)
}

// sharedFault names what else the edits give another value, or take out of the code.
func (w *work) sharedFault(d *draft, items []*item) string {
	before, after := w.original.arguments().Made, d.arguments().Made
	own, targets := map[string][]*item{}, map[string]*value.PathIndex{}
	for at, i := range items {
		own[i.Address] = append(own[i.Address], i)
		if i.target != nil {
			targets[i.Address] = cmp.Or(targets[i.Address], &value.PathIndex{})
			targets[i.Address].Add(i.target.Path, at)
		}
	}
	last := items[len(items)-1]
	var others []string
	for _, address := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))))) {
		if (before[address] == nil) != (after[address] == nil) {
			if after[address] != nil && !last.deletes() {
				return "its value" + w.editedAt(last) + " also decides which objects there are"
			} else if !slices.ContainsFunc(own[address], (*item).deletes) {
				others = append(others, address)
			}
			continue
		}
		for _, delta := range (value.Differ{}).Diff(nil, before[address], after[address], nil) {
			// The code has a single block as a list, so paths are compared as far as the first index.
			path := delta.Path
			if index := slices.IndexFunc(path, func(step addr.Step) bool { return step.Key.Kind() == addr.CountKey }); index >= 0 {
				path = path[:index]
			}
			if delta.Meaning != value.Changed || len(targets[address].Overlapping(path)) > 0 {
				continue
			}
			if source, err := addr.ParseInstance(address); err == nil && source.Mode == addr.Data && w.Checkout.Plan != nil {
				others = append(others, w.otherReaders(source.Resource(), items)...)
			} else if address == last.Address {
				others = append(others, "its "+path.String())
			} else {
				others = append(others, address)
			}
		}
	}
	if others = slices.Compact(others); len(others) == 0 {
		return ""
	}
	if last.deletes() {
		return "taking it out of the code would also change " + report.List(others, 3)
	}
	return fmt.Sprintf("its value%s is shared with %s", w.editedAt(last), report.List(others, 3))
}

func (i *item) deletes() bool { return i.change != nil && i.change.Class == drift.Deleted }

// editedAt returns " at main.tf:3", or "" for an item with no edit.
func (w *work) editedAt(i *item) string {
	if len(i.edits) == 0 {
		return ""
	}
	return " at " + w.position(config.Pos{File: i.edits[0].File, Line: i.edits[0].Line})
}

// danglingFault names the blocks that still refer to one that the edits delete.
func (w *work) danglingFault(d *draft, items []*item) string {
	for _, i := range items {
		if !i.deletes() || d.Tree.Resource(i.resource) != nil {
			continue
		}
		module, name := nameOfGone(d.Tree, i.resource)
		if mentions := d.Tree.Module(module).Mentions()[name]; len(mentions) > 0 {
			return "the code still refers to it, in " + slices.MinFunc(mentions, config.Mention.Compare).Block
		}
	}
	return ""
}

// nameOfGone returns what the code would call a resource that it no longer has, and in which module. Where a whole call went, it is the call.
func nameOfGone(tree *config.Tree, resource addr.Resource) (module addr.Module, name string) {
	for _, call := range resource.Module.Calls() {
		if tree.Module(module.Child(call)) == nil {
			return module, "module." + call
		}
		module = module.Child(call)
	}
	return module, resource.Type + "." + resource.Name
}

// otherReaders names the resources that read a data source, but for those of the items. Only a plan shows what they make of it.
func (w *work) otherReaders(source addr.Resource, items []*item) (names []string) {
	for _, reader := range w.Code.Resources() {
		reads := slices.ContainsFunc(w.Code.References(reader.Address), func(d config.Dependency) bool { return d.On == source && d.Via == config.Reference })
		if reads && !slices.ContainsFunc(items, func(i *item) bool { return i.resource == reader.Address }) {
			names = append(names, reader.Address.String())
		}
	}
	return names
}

// dormantReaders names the blocks with no instance to which a draft gives other values.
func (w *work) dormantReaders(d *draft) (names []string) {
	before := w.original.arguments().Dormant
	for address, after := range d.arguments().Dormant {
		if before[address] != nil && !value.Equal(before[address], after, nil) {
			names = append(names, address)
		}
	}
	slices.Sort(names)
	return names
}

// unmetFault leaves it to the plan where that will tell. It does not where the plan keeps the value whatever the code says.
func (w *work) unmetFault(d *draft, items []*item) string {
	changesDataSources := w.changesDataSources(d)
	for _, i := range items {
		if i.target == nil {
			continue
		}
		meets, known := d.Meets(*i.target)
		showsInPlan := i.change.Class != drift.Masked && w.Checkout.Plan != nil
		switch {
		case !known && i.change.Class == drift.Masked:
			return "ignore_changes hides it from a plan, and the code alone does not show that an edit gives it this value"
		case known && !meets && (!showsInPlan || !changesDataSources):
			return "the edit does not reach it, as a type, a function or a merge on the way changes the value"
		}
	}
	return ""
}

// changesDataSources reports whether a draft may give one another result than the evaluator goes by.
func (w *work) changesDataSources(d *draft) bool {
	before := w.original.arguments().Made
	for address, after := range d.arguments().Made {
		if source, err := addr.ParseInstance(address); err == nil && source.Mode == addr.Data && !value.Equal(before[address], after, nil) {
			return true
		}
	}
	return false
}
