// Package integrity finds what is wrong inside one snapshot of state. It needs
// no code, no provider and no binary, and accepts states that Terraform refuses.
package integrity

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Kind says what a [Problem] is.
type Kind string

// The kinds of problem.
const (
	// DuplicateAddress is for objects with the address of an earlier one.
	DuplicateAddress Kind = "duplicate-address"
	// MixedKeys is for instances of one resource with different kinds of key.
	// Its Objects are one of each kind.
	MixedKeys Kind = "mixed-keys"
	// DanglingDependency is for a dependency on a managed resource with no
	// object in state. Healthy states have them too, as after count = 0.
	DanglingDependency Kind = "dangling-dependency"
	// SelfDependency is for objects that depend on their own resource.
	SelfDependency Kind = "self-dependency"
	// DependencyCycle is for objects whose dependencies lead back to them.
	DependencyCycle Kind = "dependency-cycle"
	// Tainted is for current objects that the next apply replaces.
	Tainted Kind = "tainted-object"
	// Deposed is for objects that a replacement left behind.
	Deposed Kind = "deposed-object"
	// LegacyProvider is for all objects of one provider that has no namespace.
	LegacyProvider Kind = "legacy-provider"
	// DuplicateObject is for addresses that own one real object.
	DuplicateObject Kind = "duplicate-object"
)

// Problem is one fault, with all the objects that share it.
type Problem struct {
	Kind Kind
	// Objects are in address order, and there is at least one. They are of one
	// resource, except in a cycle, a legacy provider and a duplicate object.
	Objects []*state.Object
	// Missing lists the resources that a dangling dependency names.
	Missing []addr.Resource
}

// Check returns the problems of a state, in a fixed order. The identities are
// those of s.Objects, one each. If they are nil, no DuplicateObject is found.
// What a Partial state lacks is not called missing.
func Check(s *state.State, identities []Identity) []Problem {
	x := newIndex(s)
	var problems []Problem
	for _, objects := range x.resources {
		add := func(kind Kind, found []*state.Object) {
			if len(found) > 0 {
				problems = append(problems, Problem{Kind: kind, Objects: found})
			}
		}
		add(DuplicateAddress, repeated(objects))
		add(MixedKeys, mixedKeys(objects))
		add(Tainted, where(objects, func(o *state.Object) bool { return o.Tainted && o.Deposed == "" }))
		add(Deposed, where(objects, func(o *state.Object) bool { return o.Deposed != "" }))
	}
	return slices.Concat(problems, x.dependencyProblems(s.Partial), x.cycles(), x.legacyProviders(s), sharedObjects(s, identities))
}

// index holds the objects by resource. Sorted slices take a fraction of the
// memory of maps, which counts with 100,000 resources.
type index struct {
	resources [][]*state.Object
	// places remembers where each dependency is in resources, or -1.
	places map[*addr.Resource]int
}

func newIndex(s *state.State) *index {
	objects := make([]*state.Object, len(s.Objects))
	for i := range objects {
		objects[i] = &s.Objects[i]
	}
	// A file has the instances of a resource side by side, so far fewer stretches
	// than objects have to be sorted.
	stretches := slices.Collect(runs(objects, sameResource))
	slices.SortFunc(stretches, func(a, b []*state.Object) int { return compareResources(a[0], b[0]) })
	x := &index{places: map[*addr.Resource]int{}}
	for same := range runs(stretches, func(a, b []*state.Object) bool { return sameResource(a[0], b[0]) }) {
		resource := same[0]
		if len(same) > 1 {
			resource = slices.Concat(same...)
		}
		slices.SortFunc(resource, compareInstances)
		x.resources = append(x.resources, resource)
	}
	return x
}

func sameResource(a, b *state.Object) bool { return a.Address.Resource() == b.Address.Resource() }

func compareResources(a, b *state.Object) int {
	return a.Address.Resource().Compare(b.Address.Resource())
}

// compareInstances orders the objects of one resource.
func compareInstances(a, b *state.Object) int {
	return cmp.Or(a.Address.Module.Compare(b.Address.Module), a.Address.Key.Compare(b.Address.Key), strings.Compare(a.Deposed, b.Deposed))
}

func compareObjects(a, b *state.Object) int {
	if c := compareResources(a, b); c != 0 {
		return c
	}
	return compareInstances(a, b)
}

// runs yields the stretches of a list whose elements belong with their first.
func runs[T any](list []T, together func(a, b T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 1; start < len(list); end++ {
			if end < len(list) && together(list[start], list[end]) {
				continue
			}
			if !yield(list[start:end:end]) {
				return
			}
			start = end
		}
	}
}

func where(objects []*state.Object, is func(*state.Object) bool) (found []*state.Object) {
	for _, object := range objects {
		if is(object) {
			found = append(found, object)
		}
	}
	return found
}

func repeated(objects []*state.Object) (found []*state.Object) {
	for same := range runs(objects, func(a, b *state.Object) bool { return a.Address == b.Address && a.Deposed == b.Deposed }) {
		found = append(found, same[1:]...)
	}
	return found
}

// mixedKeys compares within a module instance, and passes over deposed objects,
// which keep the key that they had.
func mixedKeys(objects []*state.Object) []*state.Object {
	for instances := range runs(objects, func(a, b *state.Object) bool { return a.Address.Module == b.Address.Module }) {
		var seen [addr.ForEachKey + 1]bool
		kinds := where(instances, func(o *state.Object) bool {
			first := o.Deposed == "" && !seen[o.Address.Key.Kind()]
			seen[o.Address.Key.Kind()] = seen[o.Address.Key.Kind()] || first
			return first
		})
		if len(kinds) > 1 {
			return kinds
		}
	}
	return nil
}

// legacyProviders spares `show -json`, which has given bare names for providers
// that the state itself names in full.
func (x *index) legacyProviders(s *state.State) (problems []Problem) {
	places := map[string]int{}
	for _, objects := range x.resources {
		for _, object := range objects {
			source := object.Provider.Source
			if bare := !strings.Contains(source, "/"); !strings.Contains(source, "/-/") && (!bare || s.Shown) {
				continue
			}
			if _, seen := places[source]; !seen {
				places[source], problems = len(problems), append(problems, Problem{Kind: LegacyProvider})
			}
			problem := &problems[places[source]]
			problem.Objects = append(problem.Objects, object)
		}
	}
	return problems
}
