package follow

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// call follows the functions that pass a value on, or select one.
func (s *solver) call(n node, e *hclsyntax.FunctionCallExpr, g goal) (*hcledit.Edit, error) {
	if len(e.Args) == 0 || e.ExpandFinal && (e.Name != "merge" || len(e.Args) > 1) {
		return nil, uninvertible(e)
	}
	first := n.with(e.Args[0])
	if e.ExpandFinal {
		return s.mergeOfList(first, g)
	}
	switch e.Name {
	case "tostring", "tonumber", "tobool", "tomap", "lower", "upper", "trimspace", "chomp":
		return s.set(first, g)
	case "flatten", "values":
		return s.rearranged(n, first, e.Name == "flatten", g)
	case "one":
		return s.set(first, g.behind(addr.Step{Key: addr.IntKey(0)}))
	case "join", "split":
		return s.joined(n, e, g)
	case "toset", "tolist", "sort", "distinct", "compact":
		if e.Name == "tolist" && !first.eval().Type().IsSetType() {
			return s.set(first, g)
		}
		g = g.whole(n.value())
		g.shape, g.exact = nil, false // the order of the argument does not count
		return s.set(first, g)
	case "merge":
		return s.merge(n, e.Args, g)
	case "concat":
		return s.concat(n, e.Args, g)
	case "lookup":
		return s.lookup(n, e.Args, g)
	case "element":
		return s.element(n, e, g)
	case "try", "coalesce":
		return s.fallback(n, e.Args, g)
	case "jsonencode":
		return s.jsonencode(first, g)
	case "yamlencode":
		return s.yamlencode(first, g)
	case "file", "templatefile":
		return s.dataFile(n, e, g)
	default:
		return nil, uninvertible(e)
	}
}

func uninvertible(e *hclsyntax.FunctionCallExpr) error {
	return refusal{e.Name + "() computes it, which cannot be worked back", e.Range()}
}

// merge edits the last map that has a key. Failing that it overrides the key in a later one, which is how a new key is added too.
func (s *solver) merge(n node, parts []hclsyntax.Expression, g goal) (*hcledit.Edit, error) {
	if len(g.path) == 0 {
		return nil, computed(n)
	}
	name, _ := g.path[0].Field()
	override := g
	if len(g.path) > 1 {
		override = goal{path: g.path[:1], want: g.inside().appliedTo(value.Get(n.value(), g.path[:1])), exact: g.exact}
	}
	var ways []way
	own := 0 // the ways through an element of a for_each, which come before the defaults that it is merged over
	for _, expr := range slices.Backward(parts) {
		part := n.with(expr)
		held := part.value()
		object, _ := held.(map[string]any)
		if _, has := object[name]; has {
			return firstOf(slices.Insert(ways, own, func() (*hcledit.Edit, error) { return s.set(part, g) })...)
		}
		if !g.removes() && !isPartlyUnknown(override.want) {
			ways = append(ways, func() (*hcledit.Edit, error) { return s.set(part, override) })
			if part.isElement() {
				own = len(ways)
			}
		}
		if held == config.UnknownText { // it may have the key, so an earlier map does not decide
			return firstOf(append(ways, func() (*hcledit.Edit, error) { return s.set(part, g) })...)
		}
	}
	if g.remove {
		return nil, nil
	}
	return firstOf(ways...)
}

// mergeOfList follows merge(list...) to the last of its maps that has a key.
func (s *solver) mergeOfList(list node, g goal) (*hcledit.Edit, error) {
	parts, _ := list.value().([]any)
	for i, part := range slices.Backward(parts) {
		if len(g.path) > 0 && value.Get(part, g.path[:1]) != nil {
			return s.set(list, g.behind(addr.Step{Key: addr.IntKey(i)}))
		}
	}
	return nil, computed(list)
}

// rearranged follows flatten or values to the place that an element has in the argument.
func (s *solver) rearranged(n, argument node, isDeep bool, g goal) (*hcledit.Edit, error) {
	var elements []element
	var collect func(path addr.Path, v any)
	collect = func(path addr.Path, v any) {
		list, isList := v.([]any)
		object, _ := v.(map[string]any)
		switch {
		case isList && isDeep:
			for i, inner := range list {
				collect(path.Key(addr.IntKey(i)), inner)
			}
		case len(path) == 0:
			for _, key := range slices.Sorted(maps.Keys(object)) {
				collect(path.Key(addr.StringKey(key)), object[key])
			}
		default:
			elements = append(elements, s.elementAt(argument, path, v))
		}
	}
	collect(nil, argument.value())
	return reconcile(elements, g, func(int, any) (*hcledit.Edit, error) { return nil, computed(n) })
}

// joined follows join and split, each by way of the other.
func (s *solver) joined(n node, e *hclsyntax.FunctionCallExpr, g goal) (*hcledit.Edit, error) {
	separator, _ := n.with(e.Args[0]).value().(string)
	if len(e.Args) != 2 || separator == "" || separator == config.UnknownText {
		return nil, uninvertible(e)
	}
	want := g.whole(n.value()).want
	if text, isText := want.(string); isText {
		var parts []any
		for part := range strings.SplitSeq(text, separator) {
			parts = append(parts, part)
		}
		return s.set(n.with(e.Args[1]), goal{want: parts, exact: true})
	}
	var parts []string
	value.Leaves(want, func(_ addr.Path, leaf any) { parts = append(parts, value.LeafKey(leaf)) })
	return s.set(n.with(e.Args[1]), goal{want: strings.Join(parts, separator)})
}

// lookup gives a map the key that it lacks, before it turns to the default.
func (s *solver) lookup(n node, args []hclsyntax.Expression, g goal) (*hcledit.Edit, error) {
	if len(args) < 2 {
		return nil, computed(n)
	}
	object, _ := n.with(args[0]).value().(map[string]any)
	if _, has := object[value.LeafKey(n.with(args[1]).value())]; has || len(args) == 2 {
		return s.index(n, args[0], args[1], g)
	}
	return firstOf(
		func() (*hcledit.Edit, error) {
			return s.inPlaceOf(n, g, func(whole goal) (*hcledit.Edit, error) { return s.index(n, args[0], args[1], whole) })
		},
		func() (*hcledit.Edit, error) { return s.set(n.with(args[2]), g) },
	)
}

// inPlaceOf has a value written where there is none yet, to take over from the default that an expression now gives.
func (s *solver) inPlaceOf(n node, g goal, write func(whole goal) (*hcledit.Edit, error)) (*hcledit.Edit, error) {
	whole := g.whole(n.value())
	if isPartlyUnknown(whole.want) {
		return nil, computed(n)
	}
	return write(whole)
}

func (s *solver) element(n node, e *hclsyntax.FunctionCallExpr, g goal) (*hcledit.Edit, error) {
	list, _ := n.with(e.Args[0]).value().([]any)
	index := config.KeyOf(n.with(e.Args[len(e.Args)-1]).eval())
	if len(list) == 0 || index.Kind() != addr.CountKey {
		return nil, uninvertible(e)
	}
	return s.set(n.with(e.Args[0]), g.behind(addr.Step{Key: addr.IntKey(index.Index() % len(list))}))
}

// fallback follows try and coalesce. An earlier argument that has no value is the more specific, so it is given one first.
func (s *solver) fallback(n node, args []hclsyntax.Expression, g goal) (*hcledit.Edit, error) {
	result := n.eval()
	var ways []way
	for _, expr := range args {
		own := n.with(expr)
		if held := own.eval(); held.Type() != cty.DynamicPseudoType && !held.IsNull() && !held.RawEquals(cty.StringVal("")) || held.RawEquals(result) {
			return firstOf(append(ways, func() (*hcledit.Edit, error) { return s.set(own, g) })...)
		}
		ways = append(ways, func() (*hcledit.Edit, error) {
			return s.inPlaceOf(n, g, func(whole goal) (*hcledit.Edit, error) { return s.set(own, whole) })
		})
	}
	return nil, computed(n)
}
