package drift

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// coveringRule returns the narrowest rule that covers a path, or nil.
func (o *object) coveringRule(path addr.Path) *Rule {
	if o.block == nil {
		return nil
	}
	var narrowest *Rule
	for i := range o.block.Ignores {
		rule := &o.block.Ignores[i]
		if covered, works := o.effectivePath(rule); works && covered.Contains(path) && (narrowest == nil || len(rule.Path) > len(narrowest.Path)) {
			narrowest = rule
		}
	}
	return narrowest
}

// ignoresWithin reports whether a rule names only a part of the value at a path.
func (o *object) ignoresWithin(path addr.Path) bool {
	return o.block != nil && slices.ContainsFunc(o.block.Ignores, func(r Rule) bool { return len(r.Path) > len(path) && path.Contains(r.Path) })
}

// effectivePath returns what a rule really covers. Terraform warns of none of the surprises. A
// last step ["key"] on an object or a list covers all of it. Any other step that does not fit
// the value covers nothing: tags.Name or tags[0] on a map, and disk["0"].size on a list.
func (o *object) effectivePath(rule *Rule) (path addr.Path, works bool) {
	for i, step := range rule.Path {
		kind, isKey := o.kindAt(rule.Path[:i]), step.Key.Kind() == addr.ForEachKey
		switch {
		case isKey && i == len(rule.Path)-1 && (kind == value.Object || kind == value.List):
			return rule.Path[:i], true
		case kind == value.Map && !isKey, kind == value.List && isKey:
			return nil, false
		case step.Key.Kind() == addr.CountKey && o.codeLacksElement(rule.Path[:i], step.Key.Index()):
			return nil, false
		}
	}
	if parent := o.parentDifferingElsewhere(rule); parent != nil && o.shape != nil && o.plansToKeep(parent) {
		return parent, true
	}
	return rule.Path, true
}

// kindAt knows a list by its value where the schema does not say.
func (o *object) kindAt(path addr.Path) value.Kind {
	if _, isList := value.Get(o.actual, path).([]any); isList && o.shape.At(path).Kind() == value.Unknown {
		return value.List
	}
	return o.shape.At(path).Kind()
}

// codeLacksElement reports whether the code sets a list that ends before an index.
func (o *object) codeLacksElement(list addr.Path, index int) bool {
	elements, _ := o.configured(list).JSON.([]any)
	return len(elements) > 0 && index >= len(elements)
}

// parentDifferingElsewhere returns x for a rule x["key"], if the type of x is not known
// and the code differs from reality at a key that no rule names. If a plan still leaves
// x alone, the rule covers all of it.
func (o *object) parentDifferingElsewhere(rule *Rule) (parent addr.Path) {
	last := len(rule.Path) - 1
	if last < 1 || rule.Path[last].Key.Kind() != addr.ForEachKey || o.shape.At(rule.Path[:last]).Kind() != value.Unknown {
		return nil
	}
	parent = rule.Path[:last]
	coded, _ := o.configured(parent).JSON.(map[string]any)
	actual, _ := value.Get(o.actual, parent).(map[string]any)
	for name, member := range coded {
		path := parent.Key(addr.StringKey(name))
		ignored := slices.ContainsFunc(o.block.Ignores, func(r Rule) bool { return r.Path.Contains(path) })
		if !ignored && !value.Equal(value.Overlay(member, actual[name], nil), actual[name], nil) {
			return parent
		}
	}
	return nil
}

// mayDotIntoMap reports whether a rule has a dot into what may be a map, so that
// only a schema or a plan can tell whether it works.
func (o *object) mayDotIntoMap(rule *Rule) bool {
	for i := 1; i < len(rule.Path); i++ {
		if rule.Path[i].Attr != "" && rule.Path[i-1].Attr != "" && o.shape.At(rule.Path[:i]).Kind() == value.Unknown {
			return true
		}
	}
	return false
}

func (o *object) derivedFrom(path addr.Path) string {
	return value.DerivedFrom(o.actual, o.shape, path)
}

// mergeTwins folds a change to a derived map into the same change to its
// source, unless the next apply treats them differently.
func (o *object) mergeTwins() []Change {
	changes := o.changes
	const merged Class = ""
	sources := map[string]int{}
	for i, change := range changes {
		sources[change.Path.String()] = i
	}
	for i := range changes {
		twin := &changes[i]
		base := o.derivedFrom(twin.Path)
		if base == "" {
			continue
		}
		sourcePath := slices.Concat(addr.Path{{Attr: base}}, twin.Path[1:])
		twin.Sensitive = twin.Sensitive || o.holdsSensitive(sourcePath)
		at, ok := sources[sourcePath.String()]
		if !ok || changes[at].Next != twin.Next || !value.Equal(changes[at].Actual, twin.Actual, nil) {
			continue
		}
		source := &changes[at]
		source.Twins = append(source.Twins, twin.Path)
		for _, effect := range twin.Effects {
			changeRef{o, at}.addEffect(effect)
		}
		if source.Recorded == nil && !source.Absorbed {
			source.Recorded = twin.Recorded // a provider default, which only the derived map held
		}
		twin.Class = merged
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Class == merged })
}
