package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Classify gives a verdict on every attribute that changed outside Terraform, on every
// ignored one where reality differs from the code, and on every planned change.
func Classify(in Input) Result {
	c := classifier{
		rules: newRuleInventory(in.Code),
		// A failed or targeted plan leaves out objects that it never reached.
		planComplete: in.Normal != nil && !in.Normal.Errored && !planjson.IsPartial(in.Normal.JSON),
	}
	c.objects, c.dataSources = index(in)
	c.assignTraces(in.Earlier, in.Code)
	connectSiblings(c.objects)
	for _, o := range c.objects {
		o.changes = c.refreshedChanges(o)
		o.changes = append(o.changes, c.absorbedChanges(o)...)
	}
	followSiblings(c.objects)
	if ledger := newLedger(&c, in); in.Normal != nil {
		c.result.Pending = ledger.account(c.objects)
	} else {
		c.result.Unfollowed = ledger.unfollowed(slices.Concat(c.objects, c.dataSources))
	}
	for _, o := range c.objects {
		c.conclude(o)
	}
	c.result.Rules = c.rules.list()
	c.result.NeedsSchemas = in.Schemas == nil && (c.result.NeedsSchemas ||
		slices.ContainsFunc(c.result.Changes, func(c Change) bool { return len(c.Path) > 0 }))
	return c.result
}

type classifier struct {
	objects, dataSources []*object
	rules                ruleInventory
	planComplete         bool
	result               Result
}

// conclude adds all that is known of an object to the result.
func (c *classifier) conclude(o *object) {
	c.observeRules(o)
	changes := o.mergeTwins()
	c.result.Traces = append(c.result.Traces, o.updateTraces(changes)...)
	changes = sortedByPath(changes)
	if len(changes) > 0 {
		described := o.describe()
		for i := range changes {
			changes[i].Object = described
		}
	}
	c.result.Changes = append(c.result.Changes, changes...)
	for i, delta := range o.noise.deltas {
		if !o.noise.promoted[i] {
			c.result.Noise = append(c.result.Noise, Noise{o.address, delta.Path})
		}
	}
}

// refreshedChanges classifies what the refresh found on one object.
func (c *classifier) refreshedChanges(o *object) []Change {
	var deltas []value.Delta
	switch {
	case o.drifted && o.actual == nil:
		return []Change{c.deletion(o)}
	case o.stillDeleted():
		return []Change{o.tracedDeletion()}
	case o.drifted:
		deltas = value.Differ{Sensitive: o.marks, Indexed: o.ignoresWithin}.Diff(nil, o.recorded, o.actual, o.shape)
	}
	var changes []Change
	for i, delta := range o.withTracedPaths(deltas) {
		traced, handled := o.classifyTraced(delta)
		if handled || i >= len(deltas) { // the deltas past these are only traced paths
			changes = append(changes, traced...)
			continue
		}
		next := o.outcome(delta)
		c.result.NeedsSchemas = c.result.NeedsSchemas || delta.Meaning == value.Reordered
		if o.isNoise(delta, next) {
			o.noise.add(delta)
			continue
		}
		changes = append(changes, o.classifyDelta(delta, next)...)
	}
	o.maskTwinsOfIgnored(changes)
	o.reviseComputed(changes)
	o.markPossibleResets(changes)
	o.markUnreadSecrets(changes)
	return changes
}

func (c *classifier) deletion(o *object) Change {
	change := Change{Address: o.address, Deposed: o.deposed, Class: Deleted, Next: UnknownOutcome}
	if id := o.recorded["id"]; id != nil {
		change.Recorded, change.Sensitive = map[string]any{"id": id}, o.describe().SensitiveID
	}
	switch {
	case o.planned != nil && o.planned.After != nil:
		change.Next = Creates
	case o.orphan, c.planComplete && (o.block == nil || o.address.Keys() != ""):
		// A plan that omits an instance shows that its key has left the code. If it has no
		// key and its block still exists, the plan was targeted, which not every version records.
		change.Class, change.Next = Orphan, Drops
	}
	return change
}

// classifyDelta turns one difference into a change, or into two where siblings account
// for a part of it.
func (o *object) classifyDelta(delta value.Delta, next Outcome) []Change {
	change := o.change(delta, next)
	change.Class, change.MaskedBy = o.class(delta, next)
	if change.Class == Unconfigured && next == Overwrites && value.FlaggedWithin(o.planned.AfterUnknown, delta.Path) {
		change.Next = UnknownOutcome // "known after apply" may turn out to be the same value
	}
	if change.Class == Computed {
		change.Contradicts = o.contradictedBy(delta)
	}
	if change.Class == Unmasked || change.Class == Adopted {
		change.Coded = o.desired(delta.Path)
		change.Sensitive = change.Sensitive || change.Coded != nil && change.Coded.Sensitive
	}
	if next == Replaces {
		change.Discarded = change.Class == Masked && !o.plansValue(delta.Path, delta.After)
		change.ForcesReplacement = change.Class != Masked && slices.ContainsFunc(planjson.ReplacePaths(o.planned),
			func(p addr.Path) bool { return p.Overlaps(delta.Path) })
	}
	// If the next apply undoes a sibling's work, the two will keep overwriting each other.
	contested := next == Reverts || next != Keeps && change.Class != Masked && o.sets(delta.Path)
	if change.Class == Computed || change.Class == Orphan || contested {
		return []Change{change}
	}
	return o.splitOffSiblings(change, delta)
}

// desired returns what the code asks for at a path that no rule covers, or nil.
// It prefers the normal plan to the HCL.
func (o *object) desired(path addr.Path) *Value {
	if o.planned != nil && o.planned.After != nil && !value.FlaggedWithin(o.planned.AfterUnknown, path) {
		return &Value{JSON: value.Get(o.planned.After, path), Sensitive: value.FlaggedWithin(o.planned.AfterSensitive, path)}
	}
	configured := o.configured(path)
	if configured.Unknown != "" || !o.block.sets(path) {
		return nil
	}
	configured.JSON = value.Overlay(configured.JSON, value.Get(o.recorded, path), o.shape.At(path))
	return &configured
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
