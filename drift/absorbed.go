package drift

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// absorbedChanges compares the code with reality under each ignore_changes entry.
// Any apply writes ignored drift into state, after which no refresh shows it. A
// difference that the refresh showed is not returned, but gains the code's value.
func (c *classifier) absorbedChanges(o *object) []Change {
	if o.block == nil || o.orphan || o.actual == nil {
		return nil
	}
	var changes []Change
	for i := range o.block.Ignores {
		rule := &o.block.Ignores[i]
		if o.planned == nil {
			c.noteMissingEvidence(o, rule)
		}
		for _, path := range o.ignoredPaths(rule) {
			for _, found := range c.compareWithCode(o, rule, path) {
				shown := o.mergeIntoRefreshed(found)
				undone := found.Next == Overwrites // so the rule does not hold, and it is a pending change
				if !shown && !undone && o.coveringRule(found.Path) == rule {
					delta := value.Delta{Path: found.Path, Before: found.Coded.JSON, After: found.Actual}
					changes = append(changes, o.splitOffSiblings(found, delta)...)
				}
			}
		}
	}
	return changes
}

// noteMissingEvidence handles a difference where it takes a schema or a normal plan
// to tell whether a rule covers it.
func (c *classifier) noteMissingEvidence(o *object, rule *Rule) {
	path := o.parentDifferingElsewhere(rule)
	if path == nil && o.mayDotIntoMap(rule) && len(c.compareWithCode(o, rule, rule.Path)) > 0 {
		path = rule.Path
	}
	switch {
	case path == nil:
	case o.shape == nil:
		c.result.NeedsSchemas = true
	default:
		c.result.NeedsNormal = true
		c.rules[rule].Gaps = append(c.rules[rule].Gaps,
			Gap{o.address, path, "it differs from the code, and only a normal plan shows whether the rule covers it"})
	}
}

// ignoredPaths returns what to compare under a rule: its path or, for
// ignore_changes = all, each attribute that code can set.
func (o *object) ignoredPaths(rule *Rule) []addr.Path {
	covered, works := o.effectivePath(rule)
	if !works || o.mayDotIntoMap(rule) && !o.plansToKeep(covered) {
		return nil
	}
	paths := []addr.Path{covered}
	if len(covered) == 0 {
		paths = nil
		for _, name := range slices.Sorted(maps.Keys(o.actual)) {
			paths = append(paths, addr.Path{value.Member(name)})
		}
	}
	return slices.DeleteFunc(paths, func(path addr.Path) bool {
		traits := o.shape.At(path).Traits()
		return traits.ReadOnly || traits.WriteOnly || o.omits(path) && (traits.Computed || o.derivedFrom(path) != "")
	})
}

// compareWithCode returns the differences between the code and reality at one path.
func (c *classifier) compareWithCode(o *object, rule *Rule, path addr.Path) (changes []Change) {
	actual, shape := value.Get(o.actual, path), o.shape.At(path)
	coded := o.desiredUnderRule(path)
	if coded.Unknown != "" {
		keys := o.evaluableKeys(path)
		if len(keys) == 0 {
			c.rules[rule].Gaps = append(c.rules[rule].Gaps, Gap{o.address, path, coded.Unknown})
			c.result.NeedsSchemas = c.result.NeedsSchemas || o.omits(path)
		}
		for _, key := range keys {
			changes = append(changes, c.compareWithCode(o, rule, key)...)
		}
		return changes
	}
	desired := value.Overlay(coded.JSON, actual, shape)
	for _, delta := range (value.Differ{Sensitive: o.marks}).Diff(path, desired, actual, shape) {
		unsetReadAsZero := delta.Before == nil && delta.After != "" && value.IsZero(delta.After) && o.shape.LegacySDK()
		if delta.Meaning != value.Changed || unsetReadAsZero {
			continue
		}
		change := o.change(delta, o.outcome(value.Delta{Path: delta.Path, Before: delta.After, After: delta.After}))
		change.Class, change.MaskedBy, change.Absorbed, change.Recorded = Masked, rule, true, delta.After
		change.Coded = &Value{JSON: delta.Before, Sensitive: coded.Sensitive}
		change.Sensitive = change.Sensitive || coded.Sensitive
		change.Discarded = change.Next == Replaces && !o.plansValue(delta.Path, delta.After)
		changes = append(changes, change)
	}
	return changes
}

// evaluableKeys returns the keys of a map that the code sets, so that one value
// that cannot be evaluated does not hide the others.
func (o *object) evaluableKeys(path addr.Path) []addr.Path {
	members, _ := value.Get(o.actual, path).(map[string]any)
	if o.shape.At(path).Kind() != value.Map || o.sensitive(path) || o.omits(path) {
		return nil
	}
	var paths []addr.Path
	for _, name := range slices.Sorted(maps.Keys(members)) {
		paths = append(paths, path.Key(addr.StringKey(name)))
	}
	if !slices.ContainsFunc(paths, func(p addr.Path) bool { return o.desiredUnderRule(p).Unknown == "" }) {
		return nil
	}
	return paths
}

// desiredUnderRule returns what the code asks for at an ignored path, where the normal
// plan only repeats state. It evaluates the HCL, and falls back on [Input.Unmasked].
func (o *object) desiredUnderRule(path addr.Path) Value {
	coded := o.configured(path)
	if coded.Unknown == "" && coded.JSON == nil && o.mayBeProviderDefault(path) {
		coded.Unknown = "the code leaves it out, and the provider may have a default"
	}
	if coded.Unknown == "" || o.unmasked == nil || o.unmasked.After == nil {
		return coded
	}
	if value.FlaggedWithin(o.unmasked.AfterUnknown, path) {
		return Value{Unknown: "a plan does not settle it"}
	}
	return Value{JSON: value.Get(o.unmasked.After, path), Sensitive: value.FlaggedWithin(o.unmasked.AfterSensitive, path)}
}

// mayBeProviderDefault reports whether a value that the code omits could be a default
// that no schema shows. Maps, their keys, and collections other than blocks never are.
func (o *object) mayBeProviderDefault(path addr.Path) bool {
	actual := value.Get(o.actual, path)
	_, isMap := actual.(map[string]any)
	shape := o.shape.At(path)
	isList := (shape.Kind() == value.List || shape.Kind() == value.Set) && !shape.Traits().Block
	if isMap || isList || value.IsZero(actual) || path[len(path)-1].Key.Kind() == addr.ForEachKey {
		return false
	}
	return o.shape.LegacySDK()
}

// mergeIntoRefreshed reports whether the refresh already showed a difference, and if
// so gives that change the code's value.
func (o *object) mergeIntoRefreshed(found Change) (shown bool) {
	for _, i := range o.changesAt(found.Path) {
		change := &o.changes[i]
		shown = true
		if change.Class == Masked && len(change.Path) >= len(found.Path) {
			change.Coded = &Value{JSON: value.Get(found.Coded.JSON, change.Path[len(found.Path):]), Sensitive: found.Coded.Sensitive}
			change.Sensitive = change.Sensitive || found.Coded.Sensitive
		}
	}
	return shown
}
