package selector

import (
	"slices"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Set holds selectors, and finds those that bear on another without a look at each. The zero Set is empty.
type Set struct {
	// ends is set where a selector has no further step.
	ends  bool
	below map[string]map[addr.Key]*Set
}

// steps returns the module calls of a selector, and then its resource, under a name that no call can have.
func (s Selector) steps() []addr.Call {
	if s.isModule() {
		return s.calls
	}
	resource := addr.Resource{Mode: s.instance.Mode, Type: s.instance.Type, Name: s.instance.Name}
	return append(slices.Clip(s.calls), addr.Call{Name: resource.String(), Key: s.instance.Key})
}

// Add puts a selector in the set.
func (set *Set) Add(s Selector) {
	for _, step := range s.steps() {
		if set.below == nil {
			set.below = map[string]map[addr.Key]*Set{}
		}
		if set.below[step.Name] == nil {
			set.below[step.Name] = map[addr.Key]*Set{}
		}
		byKey := set.below[step.Name]
		if byKey[step.Key] == nil {
			byKey[step.Key] = &Set{}
		}
		set = byKey[step.Key]
	}
	set.ends = true
}

// Nests reports whether a selector of the set contains another, or is contained in it, as by [Selector.Contains].
func (set *Set) Nests(s Selector) bool {
	steps := s.steps()
	return set.hasAround(steps) || set.hasWithin(steps)
}

func (set *Set) hasAround(steps []addr.Call) bool {
	if set == nil || set.ends || len(steps) == 0 {
		return set != nil && set.ends
	}
	byKey, key := set.below[steps[0].Name], steps[0].Key
	return byKey[key].hasAround(steps[1:]) || key.Kind() != addr.NoKey && byKey[addr.Key{}].hasAround(steps[1:])
}

func (set *Set) hasWithin(steps []addr.Call) bool {
	if set == nil || len(steps) == 0 {
		return set != nil
	}
	byKey, key := set.below[steps[0].Name], steps[0].Key
	if key.Kind() != addr.NoKey {
		return byKey[key].hasWithin(steps[1:])
	}
	for _, inner := range byKey {
		if inner.hasWithin(steps[1:]) {
			return true
		}
	}
	return false
}
