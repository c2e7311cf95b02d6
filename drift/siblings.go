package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/drift/internal/sibling"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// connectSiblings lets each object ask about its siblings.
func connectSiblings(objects []*object) {
	views := make([]*sibling.Object, len(objects))
	stack := sibling.NewStack(views)
	for i, o := range objects {
		views[i] = &sibling.Object{
			Address: o.address, Recorded: o.recorded, Actual: o.actual, Drifted: o.drifted,
			Identity: o.resourceIdentity, Shape: o.shape, Sets: o.sets, Omits: o.omits, DependsOn: o.dependsOn, References: o.siblingReferences,
		}
		o.siblings, o.view = stack, views[i]
	}
}

// dependsOn reports whether state or the code shows a dependency on a resource.
func (o *object) dependsOn(resource addr.Resource) bool {
	return o.declared.recorded[resource.String()] || slices.ContainsFunc(o.block.references(), func(r Reference) bool { return r.To == resource })
}

// siblingReferences leaves out what an argument is only supposed to read.
func (o *object) siblingReferences() (references []sibling.Reference) {
	for _, r := range o.allReads() {
		if r.Argument != "" && (o.block != nil || r.Attribute != "") {
			references = append(references, sibling.Reference{Argument: r.Argument, To: r.To, Attribute: r.Attribute})
		}
	}
	return references
}

// followSiblings marks the siblings that were themselves changed from outside, and corrects what
// a parent is said to keep. Its plan does not show what the apply does to it through them.
func followSiblings(objects []*object) {
	byAddress := map[addr.Instance]*object{}
	for _, o := range objects {
		if o.deposed == "" && (len(o.changes) > 0 || o.pendingAction() != "") {
			byAddress[o.address] = o
		}
	}
	undoes := slices.ContainsFunc(objects, func(o *object) bool { return len(o.undoneDrift()) > 0 })
	for _, o := range objects {
		for i := range o.changes {
			switch change := &o.changes[i]; {
			case change.Class == Sibling:
				followMakers(change, byAddress)
			case change.Class == Computed && change.Next == Keeps && undoes:
				o.followAttached(change, byAddress)
			}
		}
	}
}

func followMakers(change *Change, byAddress map[addr.Instance]*object) {
	reverting, rewriting := 0, 0
	for _, address := range change.Siblings {
		maker := byAddress[address]
		if maker == nil {
			continue
		}
		if slices.ContainsFunc(maker.changes, func(c Change) bool { return c.Outside() && !c.Absorbed }) {
			change.DriftedSiblings = append(change.DriftedSiblings, address)
		}
		if maker.rewritesParent() {
			rewriting++
		}
		if undone := maker.undoneDrift(); len(undone) > 0 && !slices.ContainsFunc(undone, func(c Change) bool { return c.Next == Overwrites }) {
			reverting++
		}
	}
	switch {
	case rewriting == 0 || change.Next != Keeps:
	case reverting == len(change.Siblings) && !value.IsEmpty(change.Recorded) && !change.Absorbed:
		change.Next = Reverts
	default: // state is one apply behind the siblings, so it does not hold what they will bring back
		change.Next = Overwrites
	}
}

// followAttached revises a computed value, such as a count of attachments, that no sibling holds.
func (o *object) followAttached(change *Change, byAddress map[addr.Instance]*object) {
	var undone []Change
	for _, address := range o.siblings.Attached(o.view) {
		if other := byAddress[address]; other != nil {
			undone = append(undone, other.undoneDrift()...)
		}
	}
	if len(undone) > 0 {
		change.Next = outcomeBeside(*change, undone)
	}
}

// undoneDrift returns the outside changes that the plan undoes, but for those to the object's own tags.
func (o *object) undoneDrift() []Change {
	return slices.DeleteFunc(slices.Clone(o.changes), func(c Change) bool {
		return c.Class != Unmasked && c.Class != Deleted || c.Next == UnknownOutcome || sibling.IsTags(attributeOf(c.Path))
	})
}

// rewritesParent reports whether the plan does more to a sibling than to change its tags.
func (o *object) rewritesParent() bool {
	if o.action != planjson.Update {
		return o.action.Destroys() || o.action == planjson.Create
	}
	return slices.ContainsFunc(o.plannedDeltas(nil), func(d value.Delta) bool {
		return d.Meaning == value.Changed && !sibling.IsTags(attributeOf(d.Path)) && !o.shape.At(d.Path).Traits().ReadOnly
	})
}

// splitOffSiblings returns the siblings' share of a change, preceded by the rest
// if there is any. delta is the difference that the change stands for.
func (o *object) splitOffSiblings(change Change, delta value.Delta) []Change {
	split := o.siblings.Split(o.view, delta)
	change.SharedWith = split.By
	if _, isList := delta.After.([]any); isList && change.Class == Unconfigured && len(split.By) == 0 && !value.IsEmpty(delta.Before) {
		change.SharedWith = o.siblings.Split(o.view, value.Delta{Path: delta.Path, After: delta.After}).By // state has their elements already
	}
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
