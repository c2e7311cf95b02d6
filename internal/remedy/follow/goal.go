package follow

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// goal is what a part of an expression's value has to become. Values are JSON.
type goal struct {
	// path leads from the expression's value to the part.
	path addr.Path
	want any
	// was is what the code has led to so far, with the provider's defaults. What
	// the code leaves out or does not tell needs no edit where it is wanted so again.
	was any
	// remove is set where the last step of the path is a key that has to go.
	remove bool
	shape  *value.Shape
	// exact is set inside a JSON document, where types and order count and nothing has a default.
	exact bool
	// inList is set for an element of a list. With no schema, an object there is taken for a block.
	inList bool
}

// behind returns the goal for a value from which steps lead to this one's.
func (g goal) behind(steps ...addr.Step) goal {
	g.path = slices.Concat(steps, g.path)
	return g
}

// inside returns the goal for the value that the first step leads to.
func (g goal) inside() goal {
	g.path = g.path[1:]
	return g
}

// removes reports whether the first step is the key that has to go.
func (g goal) removes() bool { return g.remove && len(g.path) == 1 }

// appliedTo returns a value with the goal reached.
func (g goal) appliedTo(current any) any {
	if !g.remove {
		return value.With(current, g.path, g.want)
	}
	parent, last := g.path[:len(g.path)-1], g.path[len(g.path)-1]
	switch holder := value.Get(current, parent).(type) {
	case map[string]any:
		name, _ := last.Field()
		rest := maps.Clone(holder)
		delete(rest, name)
		return value.With(current, parent, rest)
	case []any:
		index := min(last.Key.Index(), len(holder))
		return value.With(current, parent, slices.Delete(slices.Clone(holder), index, min(index+1, len(holder))))
	default:
		return current
	}
}

// whole returns the goal as one for all of a value, for an expression whose parts have no fixed places.
func (g goal) whole(current any) goal {
	if len(g.path) == 0 {
		return g
	}
	return goal{want: g.appliedTo(current), was: current, exact: g.exact}
}

// hasDefaults reports whether the wanted value is a block, or an object like one.
func (g goal) hasDefaults() bool {
	return !g.exact && (g.shape.Kind() == value.Object || g.shape == nil && g.inList)
}

func (g goal) isOrdered() bool { return g.exact || g.shape != nil && g.shape.Kind() != value.Set }

// member returns the goal for one key of the wanted object.
func (g goal) member(name string) goal {
	step := addr.Path{{Key: addr.StringKey(name)}}
	wanted, _ := g.want.(map[string]any)
	_, stays := wanted[name]
	return goal{
		path: step, want: wanted[name], was: value.Get(g.was, step), remove: !stays && !g.hasDefaults(),
		shape: g.shape.Child(name), exact: g.exact,
	}
}

// element returns the goal for an element that is to have a value. What it was is taken from the one most like it.
func (g goal) element(want any) goal {
	earlier, _ := g.was.([]any)
	element := goal{want: want, shape: g.shape.Child(""), exact: g.exact, inList: true}
	if len(earlier) > 0 {
		element.was = slices.MaxFunc(earlier, func(a, b any) int { return likeness(a, want) - likeness(b, want) })
	}
	return element
}

// firstUnmet returns the goal for the first key in which the code's object differs from the wanted one.
func (g goal) firstUnmet(code map[string]any) (member goal, found bool) {
	wanted, _ := g.want.(map[string]any)
	names := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(code))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		member = g.member(name)
		held, isSet := code[name]
		switch traits := member.shape.Traits(); {
		case traits.ReadOnly, traits.WriteOnly:
		case held == nil && g.hasDefaults() && (value.IsEmpty(member.want) || value.Equal(member.want, member.was, member.shape)):
		case held == nil && g.hasDefaults() && g.was == nil && value.IsZero(member.want): // as the older plugin SDK reads null back
		case member.remove && held == nil && !g.exact:
		case member.remove, !isSet && (g.exact || member.want != nil), !member.inside().isMetBy(held):
			return member, true
		}
	}
	return goal{}, false
}

// isMetBy reports whether the code's value, as [config.Approximate] gives it, leads to the wanted one.
func (g goal) isMetBy(code any) bool {
	if code == config.UnknownText {
		return value.Equal(g.want, g.was, g.shape)
	}
	if !g.exact && value.IsEmpty(code) && value.IsEmpty(g.want) {
		return true
	}
	switch want := g.want.(type) {
	case map[string]any:
		if blocks, isList := code.([]any); isList && len(blocks) == 1 && !g.exact {
			code = blocks[0] // a single block, which state holds as an object
		}
		object, isObject := code.(map[string]any)
		_, differs := g.firstUnmet(object)
		return isObject && !differs
	case []any:
		list, isList := code.([]any)
		return isList && g.firstStep(list).action == none
	default:
		if g.exact {
			return value.Encode(code) == value.Encode(want) || value.Canonical([]any{code}, nil) == value.Canonical([]any{want}, nil) && !value.IsEmpty(want)
		}
		return want != nil && value.LeafKey(code) == value.LeafKey(want) && !value.IsEmpty(code) || value.Equal(code, want, g.shape)
	}
}

// likeness counts the members that two objects agree on. Equal values come before all others.
func likeness(a, b any) (score int) {
	first, _ := a.(map[string]any)
	second, _ := b.(map[string]any)
	for name, member := range first {
		if !value.IsEmpty(member) && value.Equal(member, second[name], nil) {
			score++
		}
	}
	if value.Equal(a, b, nil) {
		score++
	}
	return score
}
