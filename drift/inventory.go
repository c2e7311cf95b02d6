package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// RuleStatus says what an ignore_changes entry does now.
type RuleStatus string

// The statuses of a rule.
const (
	Masking      RuleStatus = "masking"
	Idle         RuleStatus = "idle"
	TooBroad     RuleStatus = "too-broad"     // all, or a whole map of which only some keys differ
	Ineffective  RuleStatus = "ineffective"   // it cannot do what it is written to do
	NotEvaluated RuleStatus = "not-evaluated" // no drift shows, and the code's value is not known
)

// RuleUse is one entry of the inventory.
type RuleUse struct {
	Resource addr.Resource
	Rule     Rule
	Status   RuleStatus
	// Masks lists the paths that the rule hides now, on any instance.
	Masks []addr.Path
	// Misses is set where an [Ineffective] rule is letting drift through now.
	Misses bool
	// Reason says why the rule is [Ineffective] or [TooBroad].
	Reason string
	// Instead lists the entries to write in its place.
	Instead []addr.Path
	// Gaps lists where the code could not be compared with reality.
	Gaps []Gap
}

// Gap is an ignored value that could not be evaluated.
type Gap struct {
	Address addr.Instance
	Path    addr.Path
	Why     string
}

// ruleInventory collects what each ignore_changes entry does across all instances.
type ruleInventory map[*Rule]*ruleUse

type ruleUse struct {
	RuleUse
	masks map[string]addr.Path
	// namesMap is set where the rule names a whole map, and keyExists where it names
	// a key that exists. keyInOtherCase is a key that differs from that one only in case.
	namesMap, keyExists bool
	keyInOtherCase      string
	// coversList is set where a string key makes the rule cover a whole list.
	coversList bool
}

func newRuleInventory(code *Code) ruleInventory {
	inv := ruleInventory{}
	if code == nil {
		return inv
	}
	for resource, block := range code.Blocks {
		for i, rule := range block.Ignores {
			inv[&block.Ignores[i]] = &ruleUse{RuleUse: RuleUse{Resource: resource, Rule: rule}, masks: map[string]addr.Path{}}
		}
	}
	return inv
}

// observeRules notes what an object's rules do to its changes.
func (c *classifier) observeRules(o *object) {
	if o.block == nil || o.actual == nil {
		return
	}
	for _, change := range o.changes {
		rule := change.MaskedBy
		if change.Class == Sibling { // a rule there keeps the object from undoing the sibling's work
			rule = o.coveringRule(change.Path)
		}
		if change.Follows != nil {
			c.rules[o.ruleOn(change.Follows)].masks[change.Follows.String()] = change.Follows
		} else if rule != nil {
			c.rules[rule].masks[change.Path.String()] = change.Path
		}
	}
	keys := mapKeys{}
	for i := range o.block.Ignores {
		rule := &o.block.Ignores[i]
		c.result.NeedsSchemas = c.result.NeedsSchemas || o.mayDotIntoMap(rule)
		if len(rule.Path) > 0 {
			c.rules[rule].inspect(o, rule, keys)
		}
	}
}

// inspect looks for the ways in which a rule fails on one object.
func (u *ruleUse) inspect(o *object, rule *Rule, keys mapKeys) {
	path := rule.Path
	last := len(path) - 1
	_, u.namesMap = value.Get(o.actual, path).(map[string]any)
	// In a value of dynamic type a rule for one key may cover them all, so none is suggested.
	u.namesMap = u.namesMap && (o.shape == nil || o.shape.At(path).Kind() == value.Map)
	intended := path
	covered, works := o.effectivePath(rule)
	switch base := o.derivedFrom(path); {
	case !works && !slices.Equal(o.withMapKeys(path), path), o.mayDotIntoMap(rule) && o.hasChangeAt(path, func(c *Change) bool { return path.Contains(c.Path) && c.Next == Reverts }):
		intended = o.withMapKeys(path)
		u.Reason, u.Instead = "a dot does not reach into a map, and Terraform gives no warning", []addr.Path{intended}
	case base != "" && len(o.ignores().written.Overlapping(addr.Path{{Attr: base}})) == 0:
		intended = slices.Concat(addr.Path{{Attr: base}}, path[1:])
		u.Reason = fmt.Sprintf("%s is derived from %s, which is not ignored, so every plan tries to undo the change", path[:1], base)
		u.Instead = []addr.Path{intended, path}
	case !works && o.withFittingKeys(path) != nil:
		intended = o.withFittingKeys(path)
		u.Reason, u.Instead = "a list takes a number as its index and a map a string, and Terraform gives no warning", []addr.Path{intended}
	case o.undoes(path):
		intended = u.inspectUndone(o, path)
	case works && len(covered) < len(path) && o.kindAt(covered) == value.List:
		u.coversList = true
	case path[last].Key.Kind() == addr.ForEachKey:
		intended = u.inspectKey(o, path, keys)
	}
	if works && u.Reason == "" && len(u.masks) == 0 && o.keepsDriftAt(covered) { // it lies within a change to the whole list
		u.masks[covered.String()] = covered
	}
	u.Misses = u.Misses || o.hasChangeAt(intended, func(c *Change) bool { return c.Class == Unmasked })
}

// undoes reports whether a path has drifted, and an update gives it another value again.
func (o *object) undoes(path addr.Path) bool {
	return o.action == planjson.Update && o.differsAt(path) && !value.FlaggedWithin(o.planned.AfterUnknown, path) && !o.plansToKeep(path)
}

func (o *object) keepsDriftAt(path addr.Path) bool {
	return o.hasChangeAt(path, func(c *Change) bool { return len(c.Path) < len(path) }) && o.plansToKeep(path) && o.differsAt(path)
}

// inspectUndone explains a rule whose own path the plan changes, and returns the path that would hold.
func (u *ruleUse) inspectUndone(o *object, path addr.Path) addr.Path {
	u.Reason, u.Instead = "the next apply changes this value all the same", nil
	for i := 1; i < len(path); i++ {
		lacking := value.Get(o.actual, path[:i+1]) == nil || value.Get(o.planned.After, path[:i+1]) == nil
		if lacking && (path[i].Key.Kind() != addr.ForEachKey || i < len(path)-1) {
			u.Reason, u.Instead = fmt.Sprintf("it holds only while both the code and the object have %s", path[:i+1]), []addr.Path{path[:i]}
			return path[:i]
		}
	}
	return path
}

// withFittingKeys respells each index of a list as a number and each key of a map as a string.
// It returns nil if there is none to respell.
func (o *object) withFittingKeys(path addr.Path) addr.Path {
	fixed := slices.Clone(path)
	for i, step := range path {
		switch kind := o.kindAt(fixed[:i]); {
		case kind == value.Map && step.Key.Kind() == addr.CountKey:
			fixed[i].Key = addr.StringKey(strconv.Itoa(step.Key.Index()))
		case kind == value.List && step.Key.Kind() == addr.ForEachKey:
			index, _ := strconv.Atoi(step.Key.Name()) // any other key is most likely meant for the first element
			fixed[i].Key = addr.IntKey(max(index, 0))
		}
	}
	if slices.Equal(fixed, path) {
		return nil
	}
	return fixed
}

// inspectKey looks for a key that matches only when case is disregarded, and
// returns the path that the rule was meant for.
func (u *ruleUse) inspectKey(o *object, path addr.Path, keys mapKeys) addr.Path {
	parent, key := path[:len(path)-1], path[len(path)-1].Key.Name()
	intended := path
	for _, name := range keys.inAnyCase(o, parent, key) {
		if name == key {
			u.keyExists = true
		} else if o.coveringRule(parent.Key(addr.StringKey(name))) == nil {
			u.keyInOtherCase, intended = name, parent.Key(addr.StringKey(name))
		}
	}
	return intended
}

// mapKeys holds the keys of one object's maps, by the map's path and by the key in one case.
type mapKeys map[string]map[string][]string

// inAnyCase returns the spellings of a key that a map has in state, in reality and in the code.
func (k mapKeys) inAnyCase(o *object, path addr.Path, key string) []string {
	fold := func(name string) string { return strings.ToLower(strings.ToUpper(name)) }
	text := path.String()
	if k[text] == nil {
		k[text] = map[string][]string{}
		for _, side := range []any{value.Get(o.recorded, path), value.Get(o.actual, path), o.configured(path).JSON} {
			members, _ := side.(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(members)) {
				k[text][fold(name)] = append(k[text][fold(name)], name)
			}
		}
	}
	return k[text][fold(key)]
}

// withMapKeys rewrites each dot into a map as a key.
func (o *object) withMapKeys(path addr.Path) addr.Path {
	fixed := slices.Clone(path)
	for i := 1; i < len(path); i++ {
		kind := o.shape.At(path[:i]).Kind()
		if path[i].Attr != "" && (kind == value.Map || kind == value.Unknown && path[i-1].Attr != "") {
			fixed[i] = addr.Step{Key: addr.StringKey(path[i].Attr)}
		}
	}
	return fixed
}

func (inv ruleInventory) list() []RuleUse {
	uses := make([]RuleUse, 0, len(inv))
	for _, use := range inv {
		use.setStatus()
		uses = append(uses, use.RuleUse)
	}
	slices.SortFunc(uses, func(a, b RuleUse) int {
		return cmp.Or(a.Resource.Compare(b.Resource), cmp.Compare(a.Rule.Line, b.Rule.Line), strings.Compare(a.Rule.Text, b.Rule.Text))
	})
	return uses
}

func (u *ruleUse) setStatus() {
	for _, text := range slices.Sorted(maps.Keys(u.masks)) {
		u.Masks = append(u.Masks, u.masks[text])
	}
	path := u.Rule.Path
	if u.keyInOtherCase != "" && !u.keyExists {
		u.Reason, u.Instead = "keys are case-sensitive, and no key is spelled this way", []addr.Path{path[:len(path)-1].Key(addr.StringKey(u.keyInOtherCase))}
	}
	switch {
	case u.Reason != "":
		u.Status = Ineffective
	case len(path) == 0:
		u.Status, u.Reason, u.Instead = TooBroad, "it hides a change to any attribute", u.Masks
	case u.coversList:
		list := path[:len(path)-1]
		u.Status, u.Reason = TooBroad, fmt.Sprintf("a string key on a list hides all of %s", list)
	case u.namesMap && len(u.Masks) > 0 && !slices.ContainsFunc(u.Masks, func(p addr.Path) bool { return len(p) == len(path) }):
		u.Status, u.Reason, u.Instead = TooBroad, "it hides every key of the map", u.Masks
	case len(u.Masks) > 0:
		u.Status = Masking
	case len(u.Gaps) > 0:
		u.Status = NotEvaluated
	default:
		u.Status = Idle
	}
	u.Misses = u.Misses && u.Status == Ineffective
}
