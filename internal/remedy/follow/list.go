package follow

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// listStep is the next thing to do to a list, at an index of the code's elements.
type listStep struct {
	action listAction
	index  int
	want   any
}

type listAction uint8

const (
	none listAction = iota
	change
	remove
	insert
)

// firstStep compares the code's elements with the wanted ones.
func (g goal) firstStep(code []any) listStep {
	wanted, _ := g.want.([]any)
	goals := make([]goal, len(wanted))
	for i, want := range wanted {
		goals[i] = g.element(want)
	}
	if g.isOrdered() {
		return firstInOrder(code, goals)
	}
	return firstInSet(code, goals)
}

func firstInOrder(code []any, goals []goal) listStep {
	i := 0
	for i < len(code) && i < len(goals) && goals[i].isMetBy(code[i]) {
		i++
	}
	switch {
	case i == len(code) && i == len(goals):
		return listStep{}
	case i == len(goals), len(code) > len(goals) && slices.ContainsFunc(code[i:], goals[i].isMetBy):
		return listStep{remove, i, nil}
	case i == len(code), len(code) < len(goals) && slices.ContainsFunc(goals[i:], func(g goal) bool { return g.isMetBy(code[i]) }):
		return listStep{insert, i, goals[i].want}
	default:
		return listStep{change, i, goals[i].want}
	}
}

func firstInSet(code []any, goals []goal) listStep {
	missing := slices.DeleteFunc(slices.Clone(goals), func(g goal) bool { return slices.ContainsFunc(code, g.isMetBy) })
	var stale []int
	for i, element := range code {
		if !slices.ContainsFunc(goals, func(g goal) bool { return g.isMetBy(element) }) {
			stale = append(stale, i)
		}
	}
	switch {
	case len(stale) == 0 && len(missing) == 0:
		return listStep{}
	case len(stale) == 0:
		return listStep{insert, len(code), missing[0].want}
	case len(missing) == 0:
		return listStep{remove, stale[0], nil}
	}
	closest := slices.MaxFunc(stale, func(a, b int) int { return likeness(code[a], missing[0].want) - likeness(code[b], missing[0].want) })
	return listStep{change, closest, missing[0].want}
}

// element is one of a list, wherever it is written.
type element struct {
	value  any
	change func(goal) (*hcledit.Edit, error)
	remove func() (*hcledit.Edit, error)
}

// reconcile makes the next edit to a list. add puts a new element before the one at an index, or at the end.
func reconcile(elements []element, g goal, add func(index int, want any) (*hcledit.Edit, error)) (*hcledit.Edit, error) {
	values := make([]any, len(elements))
	for i, e := range elements {
		values[i] = e.value
	}
	if len(g.path) > 0 {
		switch index := g.path[0].Key.Index(); {
		case g.path[0].Key.Kind() != addr.CountKey && len(elements) == 1:
			return elements[0].change(g) // a single block
		case g.path[0].Key.Kind() != addr.CountKey, index >= len(elements) && g.remove:
			return nil, nil
		case index >= len(elements):
			return add(len(elements), g.inside().appliedTo(nil))
		case g.removes():
			return elements[index].remove()
		default:
			return elements[index].change(g.inside())
		}
	}
	switch step := g.firstStep(values); step.action {
	case change:
		return elements[step.index].change(g.element(step.want))
	case remove:
		return elements[step.index].remove()
	case insert:
		return add(step.index, step.want)
	default:
		return nil, nil
	}
}

// tuple edits a list that is written out.
func (s *solver) tuple(n node, items []hcl.Expression, g goal) (*hcledit.Edit, error) {
	if _, isList := g.want.([]any); len(g.path) == 0 && !isList && (g.want != nil || g.exact) {
		return s.replace(n, g)
	}
	file := s.fileOf(n)
	list := file.Collection(n.expr)
	elements := make([]element, len(items))
	for i, item := range items {
		elements[i] = element{
			value: n.with(item).value(),
			change: func(inner goal) (*hcledit.Edit, error) {
				// In a set this is one element for another, of which the comment is not true.
				if _, isScalar := value.Text(inner.want); isScalar && len(g.path) == 0 && !g.isOrdered() && len(item.Variables()) == 0 && file.Commented(item.Range()) {
					return s.offer(list.Remove(i))
				}
				return s.set(n.with(item), inner)
			},
			remove: func() (*hcledit.Edit, error) { return s.offer(list.Remove(i)) },
		}
	}
	return reconcile(elements, g, func(index int, want any) (*hcledit.Edit, error) {
		return s.offer(list.Insert(index, file.Value(settable(want, g.shape.Child("")))))
	})
}

// concat edits the one among several lists that an element is in, and adds to the last that takes it.
func (s *solver) concat(n node, lists []hclsyntax.Expression, g goal) (*hcledit.Edit, error) {
	var elements []element
	var adders []func(index int, want any) (*hcledit.Edit, error)
	for _, list := range lists {
		part, start := n.with(list), len(elements)
		held, isList := part.value().([]any)
		if !isList {
			return nil, computed(n)
		}
		for i := range held {
			elements = append(elements, s.elementAt(part, addr.Path{{Key: addr.IntKey(i)}}, held[i]))
		}
		adders = append(adders, func(index int, want any) (*hcledit.Edit, error) {
			at := min(max(index-start, 0), len(held))
			if g.isOrdered() && at != index-start {
				return nil, ErrAvoided
			}
			return s.set(part, goal{want: slices.Insert(slices.Clone(held), at, want), was: held, shape: g.shape, exact: g.exact})
		})
	}
	return reconcile(elements, g, func(index int, want any) (*hcledit.Edit, error) {
		var ways []way
		for _, add := range slices.Backward(adders) {
			ways = append(ways, func() (*hcledit.Edit, error) { return add(index, want) })
		}
		return firstOf(ways...)
	})
}

// elementAt returns the element that lies at a path of an expression's value.
func (s *solver) elementAt(n node, path addr.Path, held any) element {
	return element{
		value:  held,
		change: func(g goal) (*hcledit.Edit, error) { return s.set(n, g.behind(path...)) },
		remove: func() (*hcledit.Edit, error) { return s.set(n, goal{path: path, remove: true}) },
	}
}

// settable leaves out of a value what only the provider sets.
func settable(v any, shape *value.Shape) any {
	switch v := v.(type) {
	case map[string]any:
		object := map[string]any{}
		for name, member := range v {
			if !shape.Child(name).Traits().ReadOnly {
				object[name] = settable(member, shape.Child(name))
			}
		}
		return object
	case []any:
		list := make([]any, len(v))
		for i, element := range v {
			list[i] = settable(element, shape.Child(""))
		}
		return list
	default:
		return v
	}
}

// isPartlyUnknown reports whether a value from [config.Approximate] has a part that is not known.
func isPartlyUnknown(v any) (found bool) {
	value.Leaves(v, func(_ addr.Path, leaf any) { found = found || leaf == config.UnknownText })
	return found
}
