package remedy

import (
	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/remedy/follow"
	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// adopt readies an item to put reality into the code.
func (w *work) adopt(i *item) {
	change := i.change
	switch {
	case exposure(i) != "":
		i.Caution = exposure(i) + ", and with this the code asks for that"
	case change.Next == drift.Overwrites || change.Absorbed:
		i.Caution = "the value that this replaces in the code may be an edit that was never applied"
	}
	if change.Class == drift.Deleted {
		i.next = func(code *follow.Code) (*hcledit.Edit, error) { return code.Delete(i.address) }
		return
	}
	if why := w.whyNotWritten(i); why != "" {
		i.leave(why)
		return
	}
	was := change.Recorded
	if change.Coded != nil {
		was = change.Coded.JSON
	}
	actual := w.objects[i.address].attributes
	w.aim(i, valuesOf(actual), valuesWith(actual, change.Path, was))
}

func valuesOf(object any) func(addr.Path) any {
	return func(at addr.Path) any { return value.Get(object, at) }
}

// valuesWith gives the values along a path as if another stood at its end. It copies only the one asked for, as the object may be large.
func valuesWith(object any, path addr.Path, other any) func(addr.Path) any {
	return func(at addr.Path) any { return value.With(value.Get(object, at), path[len(at):], other) }
}

// aim has an item edit the code until it gives the wanted value.
func (w *work) aim(i *item, want, was func(addr.Path) any) {
	i.target = &follow.Target{Address: i.address, Path: i.change.Path, Want: want, Was: was, Shape: w.objects[i.address].shape}
	i.next = func(code *follow.Code) (*hcledit.Edit, error) { return code.Set(*i.target) }
}

// whyNotWritten says why the code must not be given a value for an entry, or returns "".
func (w *work) whyNotWritten(i *item) string {
	o, change := w.objects[i.address], i.change
	switch base := value.DerivedFrom(o.attributes, o.shape, change.Path); {
	case change.Contradicts != nil:
		return "only the provider sets it, from " + change.Contradicts.String() + ", which it does not read back"
	case change.Class == drift.Computed || o.shape.At(change.Path).Traits().ReadOnly:
		return "only the provider sets it"
	case change.Class == drift.Sibling:
		return "it is managed by " + report.List(report.Texts(change.Siblings), 3)
	case base != "":
		return "it comes from the provider's defaults for " + base + ", which other objects share"
	case len(change.SharedWith) > 0:
		return "its other elements are managed by " + report.List(report.Texts(change.SharedWith), 3) + ", so this one takes a resource of its own, and an import"
	case !w.Secrets().ShowsChange(*i.Drift):
		return "its value is a secret, which does not belong in the code: change it where it is kept"
	case o.attributes == nil:
		return "the plans do not hold the object's attributes"
	default:
		return ""
	}
}
