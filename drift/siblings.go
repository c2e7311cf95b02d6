package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/drift/internal/sibling"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// connectSiblings sets splitDelta on each object.
func connectSiblings(objects []*object) {
	views := make([]*sibling.Object, len(objects))
	for i, o := range objects {
		views[i] = &sibling.Object{
			Address: o.address, Recorded: o.recorded, Actual: o.actual, Drifted: o.drifted,
			Identity: o.resourceIdentity, Shape: o.shape, Sets: o.sets, DependsOn: o.dependsOn,
		}
	}
	split := sibling.Splitter(views)
	for i, o := range objects {
		o.splitDelta = func(delta value.Delta) sibling.Split { return split(views[i], delta) }
	}
}

// dependsOn reports whether state or the code shows a dependency on a resource.
func (o *object) dependsOn(resource addr.Resource) bool {
	return slices.Contains(o.dependencies, resource.String()) ||
		slices.ContainsFunc(o.block.references(), func(r Reference) bool { return r.To == resource })
}

// splitOffSiblings returns the siblings' share of a change, preceded by the rest
// if there is any. delta is the difference that the change stands for.
func (o *object) splitOffSiblings(change Change, delta value.Delta) []Change {
	split := o.splitDelta(delta)
	if len(split.By) == 0 {
		return []Change{change}
	}
	share := o.change(split.Share, change.Next)
	share.Class, share.Siblings = Sibling, split.By
	if change.Absorbed {
		share.Absorbed, share.Recorded, share.Coded, share.Sensitive = true, change.Recorded, change.Coded, change.Sensitive
	}
	if split.Rest == nil {
		return []Change{share}
	}
	if change.Class == UnknownClass && o.omits(change.Path) {
		change.Class = Unconfigured // the code leaves the attribute to siblings
	}
	change.Actual, change.Details = split.Rest.After, o.details(*split.Rest)
	return []Change{change, share}
}
