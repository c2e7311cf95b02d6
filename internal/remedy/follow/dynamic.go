package follow

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// addToDynamic gives a dynamic block's collection the element from which its content makes a wanted block.
// That is open only where each argument that the block needs is a part of the element, or right as it is.
func (s *solver) addToDynamic(b body, want any) (*hcledit.Edit, error) {
	iterator, content, _ := b.Dynamic()
	over := node{b.Argument("for_each").Expr, b.scope}
	wanted, _ := settable(want, b.shape).(map[string]any)
	var pair any
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		argument, member := content.Argument(name), wanted[name]
		if argument == nil && !value.IsZero(member) && !b.shape.Child(name).Traits().Computed {
			return nil, ErrAvoided
		} else if argument == nil {
			continue
		}
		use := node{argument.Expr, b.bind(iterator, cty.DynamicVal, nil)}
		switch path, isOptional := partOf(use, iterator); {
		case path != nil && (!isOptional || !value.IsZero(member)):
			pair = value.With(pair, path, member)
		case path == nil && !(goal{want: member, shape: b.shape.Child(name)}).isMetBy(use.value()):
			return nil, ErrAvoided
		}
	}
	element, key := value.Get(pair, addr.Path{{Attr: "value"}}), value.LeafKey(value.Get(pair, addr.Path{{Attr: "key"}}))
	_, isSwitched := over.expr.(*hclsyntax.ConditionalExpr)
	switch held, isList := over.value().([]any); {
	case element == nil || isSwitched:
		return nil, ErrAvoided
	case isList:
		return s.set(over, goal{want: append(slices.Clone(held), element), was: held})
	case key == "":
		return nil, ErrAvoided
	default:
		return s.set(over, goal{path: addr.Path{keyStep(key)}, want: element})
	}
}

// partOf returns the path in an iterator that an expression passes on, or nil, and whether it is empty without that.
func partOf(n node, iterator string) (path addr.Path, isOptional bool) {
	switch e := n.expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if e.Traversal.RootName() == iterator {
			return config.Steps(e.Traversal)[1:], false
		}
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) < 2 || e.Name != "try" && e.Name != "lookup" {
			return nil, false
		}
		path, _ = partOf(n.with(e.Args[0]), iterator)
		if path != nil && e.Name == "lookup" {
			path = append(path, keyStep(value.LeafKey(n.with(e.Args[1]).value())))
		}
		return path, value.IsZero(n.with(e.Args[len(e.Args)-1]).value())
	}
	return nil, false
}
