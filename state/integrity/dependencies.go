package integrity

import (
	"iter"
	"slices"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

// place returns where a resource is in the index, or -1.
func (x *index) place(resource *addr.Resource) int {
	at, found := x.places[resource]
	if !found {
		at, found = slices.BinarySearchFunc(x.resources, *resource, func(objects []*state.Object, r addr.Resource) int {
			return objects[0].Address.Resource().Compare(r)
		})
		if !found {
			at = -1
		}
		x.places[resource] = at
	}
	return at
}

// alike yields the neighbours that record the same dependencies, as the
// instances of a resource mostly do.
func alike(objects []*state.Object) iter.Seq[[]*state.Object] {
	return runs(objects, func(a, b *state.Object) bool { return slices.Equal(a.Dependencies, b.Dependencies) })
}

func (x *index) dependencyProblems(partial bool) (problems []Problem) {
	for at, objects := range x.resources {
		dangling, self := Problem{Kind: DanglingDependency}, Problem{Kind: SelfDependency}
		for group := range alike(objects) {
			before, circular := len(dangling.Missing), false
			for _, dependency := range group[0].Dependencies {
				to := x.place(dependency)
				circular = circular || to == at
				// State keeps no ephemeral resource, and not every data source.
				if to < 0 && dependency.Mode == addr.Managed && !partial {
					dangling.Missing = append(dangling.Missing, *dependency)
				}
			}
			if len(dangling.Missing) > before {
				dangling.Objects = append(dangling.Objects, group...)
			}
			if circular {
				self.Objects = append(self.Objects, group...)
			}
		}
		if dangling.Objects != nil {
			slices.SortFunc(dangling.Missing, addr.Resource.Compare)
			dangling.Missing = slices.Compact(dangling.Missing)
			problems = append(problems, dangling)
		}
		if self.Objects != nil {
			problems = append(problems, self)
		}
	}
	return problems
}

// edges yields the other resources that one depends on, some more than once.
func (x *index) edges(from int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for group := range alike(x.resources[from]) {
			for _, dependency := range group[0].Dependencies {
				if to := x.place(dependency); to >= 0 && to != from && !yield(to) {
					return
				}
			}
		}
	}
}

// suspects peels off each resource that nothing left depends on, and returns
// the objects of the rest. A sound state leaves none, and so is spared the
// memory that an exact ordering takes.
func (x *index) suspects() (left []*state.Object) {
	dependents := make([]int, len(x.resources))
	for from := range x.resources {
		for to := range x.edges(from) {
			dependents[to]++
		}
	}
	var free []int
	for at, count := range dependents {
		if count == 0 {
			free = append(free, at)
		}
	}
	for i := 0; i < len(free); i++ {
		for to := range x.edges(free[i]) {
			dependents[to]--
			if dependents[to] == 0 {
				free = append(free, to)
			}
		}
	}
	for at, count := range dependents {
		if count > 0 && x.resources[at][0].Address.Mode == addr.Managed {
			left = append(left, x.resources[at]...)
		}
	}
	return left
}

// cycles gives one problem for each tangle of resources. The objects of a cycle
// share a wave, and what leads into it or out of it is in another.
func (x *index) cycles() (problems []Problem) {
	steps := slices.DeleteFunc(order.Destroy(x.suspects()), func(step order.Step) bool { return !step.Cyclic })
	for wave := range runs(steps, func(a, b order.Step) bool { return a.Wave == b.Wave }) {
		open := map[addr.Resource][]*state.Object{}
		for _, step := range wave {
			resource := step.Object.Address.Resource()
			open[resource] = append(open[resource], step.Object)
		}
		for _, step := range wave {
			if tangle := takeReachable(open, step.Object.Address.Resource()); tangle != nil {
				slices.SortFunc(tangle, compareObjects)
				problems = append(problems, Problem{Kind: DependencyCycle, Objects: tangle})
			}
		}
	}
	return problems
}

func takeReachable(open map[addr.Resource][]*state.Object, start addr.Resource) []*state.Object {
	taken := open[start]
	delete(open, start)
	for i := 0; i < len(taken); i++ {
		for _, dependency := range taken[i].Dependencies {
			taken = append(taken, open[*dependency]...)
			delete(open, *dependency)
		}
	}
	return taken
}
