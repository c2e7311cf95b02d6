package order_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfstrata/tfstrata/internal/dev/tftest"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/order"
)

func init() { tftest.SeedProperties(3000) }

// waits is the rule of the package, for one pair of objects.
func waits(object, dependent *state.Object) bool {
	a, b := object.Address, dependent.Address
	return a.Resource() != b.Resource() && (a.Module == b.Module || a.Module.Module() != b.Module.Module()) &&
		slices.ContainsFunc(dependent.Dependencies, func(r *addr.Resource) bool { return *r == a.Resource() })
}

// model says for each pair of steps whether the first waits for the second,
// directly or through others.
type model struct {
	steps   []order.Step
	reaches [][]bool
}

func newModel(steps []order.Step) model {
	reaches := make([][]bool, len(steps))
	for i := range steps {
		for j := range steps {
			reaches[i] = append(reaches[i], waits(steps[i].Object, steps[j].Object))
		}
	}
	for via := range steps {
		for i := range steps {
			for j := range steps {
				reaches[i][j] = reaches[i][j] || reaches[i][via] && reaches[via][j]
			}
		}
	}
	return model{steps, reaches}
}

// check tests one step, given the others. Only one set of waves passes for all.
func (m model) check(t *rapid.T, i int) {
	step, wave := m.steps[i], 1
	for j, other := range m.steps {
		if m.reaches[i][j] && !m.reaches[j][i] {
			wave = max(wave, other.Wave+1)
		}
	}
	if step.Wave != wave || step.Cyclic != m.reaches[i][i] {
		t.Fatalf("%s: wave %d, cyclic %t; want %d, %t", step.Object.Address, step.Wave, step.Cyclic, wave, m.reaches[i][i])
	}
	m.checkAfter(t, step)
}

func (m model) checkAfter(t *rapid.T, step order.Step) {
	// last holds each resource that is waited for, with the wave in which that ends.
	last := map[addr.Resource]int{}
	for _, other := range m.steps {
		if resource := other.Object.Address.Resource(); waits(step.Object, other.Object) {
			last[resource] = max(last[resource], other.Wave)
		}
	}
	explained := 0
	for _, resource := range step.After {
		if last[resource] == 0 {
			t.Fatalf("%s is after %s, which it does not wait for", step.Object.Address, resource)
		}
		explained = max(explained, last[resource])
	}
	if !step.Cyclic && step.Wave != explained+1 {
		t.Fatalf("%s is in wave %d, but %v are gone after wave %d", step.Object.Address, step.Wave, step.After, explained)
	}
	for resource, wave := range last {
		implied := slices.ContainsFunc(step.After, func(later addr.Resource) bool { return last[later] > wave && m.anyWaits(later, resource) })
		if listed := slices.Contains(step.After, resource); listed == implied {
			t.Fatalf("%s is after %v: %s is listed: %t, implied: %t", step.Object.Address, step.After, resource, listed, implied)
		}
	}
}

func (m model) anyWaits(resource, dependent addr.Resource) bool {
	return slices.ContainsFunc(m.steps, func(a order.Step) bool {
		return a.Object.Address.Resource() == resource && slices.ContainsFunc(m.steps, func(b order.Step) bool {
			return b.Object.Address.Resource() == dependent && waits(a.Object, b.Object)
		})
	})
}

// drawLines draws objects whose instances may record different dependencies.
// Without cycles, a resource depends only on those before it.
func drawLines(t *rapid.T) []string {
	modules := [][]string{{"", ""}, {"module.a.", "module.a[0].", "module.a[1]."}, {"module.a.module.b.", "module.a[0].module.b.", "module.a[1].module.b."}}
	homes := rapid.SliceOfN(rapid.SampledFrom(modules), 1, 7).Draw(t, "homes")
	cycles := rapid.Bool().Draw(t, "cycles")
	var lines []string
	for i, home := range homes {
		for key := range rapid.IntRange(0, 3).Draw(t, "instances") {
			line := fmt.Sprintf("%sx.r%d[%d]", rapid.SampledFrom(home[1:]).Draw(t, "module"), i, key)
			for j, other := range homes {
				if (cycles || j < i) && rapid.IntRange(0, 2).Draw(t, "edge") == 2 {
					line += fmt.Sprintf(" %sx.r%d", other[0], j)
				}
			}
			lines = append(lines, line)
		}
	}
	if rapid.Bool().Draw(t, "shuffle") {
		return rapid.Permutation(lines).Draw(t, "order")
	}
	return lines
}

func TestDestroyAgreesWithAllPairs(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		lines := drawLines(r)
		r.Log(lines)
		m := newModel(order.Destroy(objects(t, lines...)))
		if len(m.steps) != len(lines) {
			r.Fatalf("%d steps for %d objects", len(m.steps), len(lines))
		}
		for i := range m.steps {
			m.check(r, i)
		}
	})
}
