package drift

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// coverage finds the rules of an object's block by path.
type coverage struct {
	// written has each rule under its own path, and covered each that works under its [object.effectivePath].
	written, covered *value.PathIndex
	// differing caches [object.parentDifferingElsewhere], by the parent.
	differing map[string]bool
}

// noRules is only read.
var noRules = &coverage{}

func (o *object) ignores() *coverage {
	if o.block == nil || len(o.block.Ignores) == 0 {
		return noRules
	}
	if o.coverage == nil {
		written := value.IndexPaths(o.block.Ignores, func(r Rule) addr.Path { return r.Path })
		o.coverage = &coverage{written: written, covered: &value.PathIndex{}, differing: map[string]bool{}}
		for i := range o.block.Ignores {
			if path, works := o.effectivePath(&o.block.Ignores[i]); works {
				o.coverage.covered.Add(path, i)
			}
		}
	}
	return o.coverage
}

// coveringRule returns the narrowest rule that covers a path, or nil. Of equals it is the first.
func (o *object) coveringRule(path addr.Path) *Rule {
	covering := o.ignores().covered.Around(path)
	if len(covering) == 0 {
		return nil
	}
	rules := o.block.Ignores
	return &rules[slices.MinFunc(covering, func(a, b int) int { return cmp.Or(len(rules[b].Path)-len(rules[a].Path), a-b) })]
}

// ruleOn returns the first rule that covers an argument or a part of it, or nil.
func (o *object) ruleOn(argument addr.Path) *Rule {
	if rules := o.ignores().covered.Overlapping(argument); len(rules) > 0 {
		return &o.block.Ignores[slices.Min(rules)]
	}
	return nil
}

// ignoresWithin reports whether a rule names only a part of the value at a path.
func (o *object) ignoresWithin(path addr.Path) bool {
	return len(o.ignores().written.Inside(path)) > 0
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
	known, text := o.ignores().differing, parent.String()
	if _, done := known[text]; !done {
		known[text] = o.differsAtUnnamedKey(parent)
	}
	if known[text] {
		return parent
	}
	return nil
}

func (o *object) differsAtUnnamedKey(path addr.Path) bool {
	coded, _ := o.configured(path).JSON.(map[string]any)
	actual, _ := value.Get(o.actual, path).(map[string]any)
	for name, member := range coded {
		named := len(o.ignores().written.Around(path.Key(addr.StringKey(name)))) > 0
		if !named && !value.Equal(value.Overlay(member, actual[name], nil), actual[name], nil) {
			return true
		}
	}
	return false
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
