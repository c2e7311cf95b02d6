package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/planjson"
	"github.com/tfstrata/tfstrata/internal/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Classify gives a verdict on every attribute that changed outside Terraform,
// and on every ignored one where reality differs from the code.
func Classify(in Input) Result {
	objects := index(in)
	c := classifier{
		objects:   objects,
		inventory: newInventory(in.Code),
		// A failed or targeted plan leaves out objects that it never reached.
		planIsWhole: in.Normal != nil && !in.Normal.Errored && (in.Normal.JSON.Complete == nil || *in.Normal.JSON.Complete),
	}
	flows := newFlows(objects)
	for _, o := range objects {
		changes := c.refreshed(o)
		changes = append(changes, c.absorbed(o, changes)...)
		c.inventory.observe(o, changes)
		changes = o.mergeTwins(changes)
		for i := range changes {
			changes[i].Effects = flows.from(o, changes[i])
		}
		slices.SortStableFunc(changes, func(a, b Change) int {
			return cmp.Compare(strings.ToLower(a.Path.String()), strings.ToLower(b.Path.String()))
		})
		c.result.Changes = append(c.result.Changes, changes...)
	}
	c.result.Rules = c.inventory.list()
	c.result.NeedsSchemas = in.Schemas == nil && (c.result.NeedsSchemas || c.inventory.needsSchemas ||
		slices.ContainsFunc(c.result.Changes, func(c Change) bool { return len(c.Path) > 0 }))
	return c.result
}

type classifier struct {
	objects     []*object
	holders     holders
	inventory   *inventory
	planIsWhole bool
	result      Result
}

// refreshed classifies what the refresh found on one object.
func (c *classifier) refreshed(o *object) []Change {
	if !o.drifted {
		return nil
	}
	if o.deleted() {
		return []Change{c.deletion(o)}
	}
	var changes []Change
	var family *family
	for _, delta := range (value.Differ{Opaque: o.sensitive}).Diff(nil, o.recorded, o.actual, o.shape) {
		next := o.outcome(delta)
		c.result.NeedsSchemas = c.result.NeedsSchemas || delta.Meaning == value.Reordered
		if o.isNoise(delta, next) {
			c.result.Noise = append(c.result.Noise, Noise{o.address, delta.Path})
			continue
		}
		if family == nil {
			family = c.familyOf(o)
		}
		changes = append(changes, o.judge(delta, next, family)...)
	}
	o.settleComputed(changes)
	return changes
}

func (c *classifier) deletion(o *object) Change {
	change := Change{Address: o.address, Deposed: o.deposed, Class: Deleted, Next: UnknownOutcome}
	if id := o.recorded["id"]; id != nil {
		change.Recorded, change.Sensitive = map[string]any{"id": id}, o.sensitive(addr.Path{{Attr: "id"}})
	}
	switch {
	case o.planned != nil && o.planned.After != nil:
		change.Next = Creates
	case o.orphan || c.planIsWhole:
		change.Class, change.Next = Orphan, Drops
	}
	return change
}

func (o *object) isNoise(delta value.Delta, next Outcome) bool {
	switch delta.Meaning {
	case value.Respelled:
		return true
	case value.Reordered:
		// Where a schema leaves the type open, it is rarely a set, and only a plan can clear it.
		return !o.restoresOrder(delta) && (o.shape == nil || o.planned != nil)
	default:
		// A loose provider reads an unset flag or number back as false or 0.
		return next == Keeps && o.shape.Loose() && o.maskOf(delta.Path) == nil && delta.Before != "" && delta.After != "" &&
			value.Equal(withoutZeros(delta.Before), withoutZeros(delta.After), o.shape.At(delta.Path))
	}
}

// outcome reads off the normal plan what becomes of a changed value.
func (o *object) outcome(delta value.Delta) Outcome {
	switch {
	case o.planned == nil || o.planned.Actions.Create():
		return UnknownOutcome
	case o.planned.Actions.Delete():
		return Destroys
	case o.planned.Actions.Forget():
		return Forgets
	case len(o.planned.Actions) > 1:
		return Replaces
	case o.restoresOrder(delta):
		return Reverts
	case o.plans(delta.Path, delta.After):
		return Keeps
	case o.plans(delta.Path, delta.Before):
		return Reverts
	default:
		return Overwrites
	}
}

// restoresOrder reports whether the normal plan undoes a reorder, which proves
// that the order counts.
func (o *object) restoresOrder(delta value.Delta) bool {
	return delta.Meaning == value.Reordered && o.planned != nil && o.planned.After != nil &&
		value.Encode(value.Get(o.planned.After, delta.Path)) == value.Encode(delta.Before)
}

// plans reports whether the normal plan is sure to leave the given value at a path.
func (o *object) plans(path addr.Path, v any) bool {
	if o.planned == nil || value.FlaggedWithin(o.planned.AfterUnknown, path) {
		return false
	}
	planned, shape := value.Get(o.planned.After, path), o.shape.At(path)
	if inMap := len(path) > 0 && path[len(path)-1].Attr == ""; inMap && (planned == nil) != (v == nil) {
		return false
	}
	return value.Equal(planned, v, shape) || o.shape.Loose() && value.Equal(withoutZeros(planned), withoutZeros(v), shape)
}

// withoutZeros reads false and 0 as null, as a loose provider's plan spells them.
func withoutZeros(v any) any {
	switch v := v.(type) {
	case map[string]any:
		object := make(map[string]any, len(v))
		for name, member := range v {
			object[name] = withoutZeros(member)
		}
		return object
	case []any:
		list := make([]any, len(v))
		for i, element := range v {
			if list[i] = element; !value.IsZero(element) {
				list[i] = withoutZeros(element)
			}
		}
		return list
	}
	if v != "" && value.IsZero(v) {
		return nil
	}
	return v
}

// judge turns one difference into a change, or into two where siblings account
// for a part of it.
func (o *object) judge(delta value.Delta, next Outcome, family *family) []Change {
	change := o.change(delta, next)
	change.Class, change.MaskedBy = o.class(delta, next)
	if change.Class == Unconfigured && next == Overwrites && value.FlaggedWithin(o.planned.AfterUnknown, delta.Path) {
		change.Next = UnknownOutcome // "known after apply", which may well be the same
	}
	if change.Class == Unmasked || change.Class == Adopted {
		change.Coded = o.wanted(delta.Path)
		change.Sensitive = change.Sensitive || change.Coded != nil && change.Coded.Sensitive
	}
	if next == Replaces {
		change.Discarded = change.Class == Masked && !o.plans(delta.Path, delta.After)
		change.ForcesReplacement = change.Class != Masked && slices.ContainsFunc(planjson.ReplacePaths(o.planned),
			func(p addr.Path) bool { return p.Contains(delta.Path) || delta.Path.Contains(p) })
	}
	// Where the code sets the attribute too, it and the sibling undo each other.
	contested := next == Reverts || next != Keeps && change.Class != Masked && o.block != nil && o.block.sets(delta.Path)
	if change.Class == Computed || change.Class == Orphan || contested {
		return []Change{change}
	}
	share, rest, siblings := family.account(delta)
	if len(siblings) == 0 {
		return []Change{change}
	}
	made := o.change(share, change.Next)
	made.Class, made.Siblings = Sibling, siblings
	if rest == nil {
		return []Change{made}
	}
	if change.Class == UnknownClass && o.block != nil && !o.block.sets(delta.Path) {
		change.Class = Unconfigured // the code leaves the attribute to siblings
	}
	change.Actual, change.Details = rest.After, o.details(*rest)
	return []Change{change, made}
}

// wanted returns what the code asks for at a path that no rule covers, or nil.
// The normal plan shows that best.
func (o *object) wanted(path addr.Path) *Value {
	if o.planned != nil && o.planned.After != nil && !value.FlaggedWithin(o.planned.AfterUnknown, path) {
		return &Value{JSON: value.Get(o.planned.After, path), Sensitive: value.FlaggedWithin(o.planned.AfterSensitive, path)}
	}
	written := o.written(path)
	if written.Unknown != "" || !o.block.sets(path) {
		return nil
	}
	written.JSON = value.Overlay(written.JSON, value.Get(o.recorded, path), o.shape.At(path))
	return &written
}

func (o *object) change(delta value.Delta, next Outcome) Change {
	return Change{
		Address: o.address, Deposed: o.deposed, Path: delta.Path, Next: next,
		Recorded: delta.Before, Actual: delta.After, Details: o.details(delta), Sensitive: o.holdsSensitive(delta.Path),
	}
}

func (o *object) details(delta value.Delta) []Detail {
	var details []Detail
	for _, part := range value.Explain(delta.Before, delta.After, o.shape.At(delta.Path)) {
		details = append(details, Detail(part))
	}
	return details
}

func (o *object) class(delta value.Delta, next Outcome) (Class, *Rule) {
	traits := o.shape.At(delta.Path).Traits()
	undone := next == Reverts || next == Overwrites
	switch rule := o.maskOf(delta.Path); {
	case o.orphan:
		return Orphan, nil
	case traits.ReadOnly:
		return Computed, nil
	case rule != nil && !undone && (next != UnknownOutcome || !o.doubtful(rule)):
		return Masked, rule
	case next == Reverts:
		return Unmasked, nil
	case o.block == nil && undone && !value.FlaggedWithin(o.planned.AfterUnknown, delta.Path):
		return Unmasked, nil
	case o.block == nil || rule != nil && !undone:
		return UnknownClass, nil
	case o.block.sets(delta.Path) || o.derivedFrom(delta.Path) != "" && next != Keeps:
		return o.configuredClass(delta, next), nil
	default:
		return o.omittedClass(delta, next), nil
	}
}

// configuredClass judges a change to an argument that the code writes.
func (o *object) configuredClass(delta value.Delta, next Outcome) Class {
	coded := o.written(delta.Path)
	shape := o.shape.At(delta.Path)
	switch {
	case delta.Meaning == value.Reordered: // the comparisons below disregard order
		return Unmasked
	case next == Keeps && coded.Unknown == "" && coded.JSON == nil && delta.After != nil:
		return Unconfigured // a key that the code's map lacks and the provider leaves be
	case next == Keeps, next == Replaces && o.plans(delta.Path, delta.After):
		return Adopted
	case next == UnknownOutcome && coded.Unknown == "" && o.block.sets(delta.Path) &&
		value.Equal(value.Overlay(coded.JSON, delta.After, shape), delta.After, shape):
		return Adopted
	default:
		return Unmasked
	}
}

// omittedClass judges a change to an argument that the code leaves out. That
// means "anything" if the provider may compute it, and otherwise "unset".
func (o *object) omittedClass(delta value.Delta, next Outcome) Class {
	shape := o.shape.At(delta.Path)
	switch {
	case shape.Traits().Computed:
		return Unconfigured
	case shape != nil && next == Keeps && value.IsEmpty(delta.After):
		return Adopted
	case next == Keeps:
		return Unconfigured
	case shape != nil && (!shape.Traits().Block || !o.shape.Loose()), next == Overwrites && !value.FlaggedWithin(o.planned.AfterUnknown, delta.Path):
		return Unmasked
	default:
		return UnknownClass
	}
}

// settleComputed corrects the verdicts on read-only attributes in the light of
// the object's other changes.
func (o *object) settleComputed(changes []Change) {
	undoesDrift := slices.ContainsFunc(changes, func(c Change) bool { return c.Class == Unmasked })
	for i, change := range changes {
		switch {
		case change.Class != Computed:
		case change.Next == Reverts && !undoesDrift, change.ForcesReplacement:
			// The provider derives it from the code, and it alone sets off the apply.
			changes[i].Class = Unmasked
		case change.Next == Keeps && undoesDrift && o.shape.Loose() && countsWrites(value.LastName(change.Path)):
			// Undoing the drift is one more write, whatever a loose provider planned.
			changes[i].Next = Overwrites
		}
	}
}

func countsWrites(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool {
		return slices.Contains([]string{"version", "revision", "generation", "etag", "fingerprint", "modified", "updated"}, word)
	})
}
