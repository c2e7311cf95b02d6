// Package order predicts the order in which Terraform destroys objects.
//
// Once a block has left the code, only the dependencies recorded in state
// decide it: an object is destroyed after every destroyed object that records a
// dependency on its resource, except that two instances of one module never
// wait for each other.
package order

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Step is one object's place in a destroy.
type Step struct {
	Object *state.Object
	// Wave is 1 for an object that waits for no other, and otherwise one more
	// than the highest wave that it waits for.
	Wave int
	// After lists the resources that the object waits for directly, leaving
	// out those that one of them waits for in turn. Steps may share the list.
	After []addr.Resource
	// Cyclic is set where the object's dependencies lead back to it. Terraform
	// refuses such a destroy. The objects of a cycle share one wave.
	Cyclic bool
}

// Destroy orders the destroy of just the given objects, by wave and then by
// address. Time and memory follow the size of the recorded dependencies, not
// the number of pairs of instances.
func Destroy(objects []*state.Object) []Step {
	g := build(objects)
	g.assignWaves()
	steps := make([]Step, 0, len(objects))
	for _, group := range g.groups {
		after := g.after(group)
		for _, object := range group.objects {
			steps = append(steps, Step{Object: object, Wave: group.wave, After: after, Cyclic: group.cyclic})
		}
	}
	slices.SortFunc(steps, func(a, b Step) int {
		if a.Wave != b.Wave {
			return cmp.Compare(a.Wave, b.Wave)
		}
		return cmp.Or(a.Object.Address.Compare(b.Object.Address), strings.Compare(a.Object.Deposed, b.Object.Deposed))
	})
	return steps
}

// Dependent is an object that stays while something that it depends on goes.
type Dependent struct {
	Object *state.Object
	// On lists the resources that lose an object, in address order.
	On []addr.Resource
}

// Dependents returns those of the staying objects that record a dependency on
// a destroyed one, in address order.
func Dependents(staying, destroyed []*state.Object) []Dependent {
	// A name rules most dependencies out, at a fraction of the cost of a scope.
	gone, names := map[scope]bool{}, map[string]bool{}
	for _, object := range destroyed {
		names[object.Address.Name] = true
		gone[scope{resource: object.Address.Resource()}] = true
		gone[scope{object.Address.Resource(), object.Address.Module, true}] = true
	}
	var dependents []Dependent
	for _, object := range staying {
		var on []addr.Resource
		for _, dependency := range object.Dependencies {
			if names[dependency.Name] && gone[reach(object.Address.Module, *dependency)] {
				on = append(on, *dependency)
			}
		}
		if len(on) > 0 {
			slices.SortFunc(on, addr.Resource.Compare)
			dependents = append(dependents, Dependent{object, slices.Compact(on)})
		}
	}
	slices.SortStableFunc(dependents, func(a, b Dependent) int { return a.Object.Address.Compare(b.Object.Address) })
	return dependents
}
