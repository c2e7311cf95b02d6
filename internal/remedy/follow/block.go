package follow

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// body is one instance of a resource's block, or of a block in it.
type body struct {
	config.Block
	scope
	shape *value.Shape
}

func (b body) value() any {
	module, _ := b.site.(config.Site) // blocks stand in no other
	return config.Approximate(module.Object(b.Block, b.names))
}

// block edits a nested block.
func (s *solver) block(b body, g goal) (*hcledit.Edit, error) {
	if len(g.path) > 0 {
		return s.member(b, g)
	}
	held, _ := b.value().(map[string]any)
	g.inList = true
	if member, differs := g.firstUnmet(held); differs {
		return s.member(b, member)
	}
	return nil, nil
}

// member edits the argument or the nested blocks that the first step of a goal names.
func (s *solver) member(b body, g goal) (*hcledit.Edit, error) {
	name, _ := g.path[0].Field()
	argument, inner, shape := b.Argument(name), g.inside(), b.shape.Child(name)
	switch {
	case argument != nil && len(inner.path) == 0 && g.want == nil && b.Syntax() != nil && len(argument.Expr.Variables()) == 0:
		return s.offer(s.file(argument.Range).RemoveArgument(argument.Range))
	case argument != nil:
		return s.set(node{argument.Expr, b.scope}, inner)
	case b.Syntax() == nil:
		return nil, inJSON(b.Block)
	case len(b.Blocks(name)) > 0 || s.takesBlocks(inner.appliedTo(nil), shape):
		return s.blocks(b, name, inner)
	case g.remove, inner.appliedTo(nil) == nil:
		return nil, nil
	default:
		return s.offer(s.file(b.Syntax().TypeRange).AddArgument(b.Syntax(), name, argumentText(settable(inner.appliedTo(nil), shape))))
	}
}

// takesBlocks reports whether a value is to be written as blocks. The older plugin
// SDK takes them for a list of objects too, whose other form must name every attribute.
func (s *solver) takesBlocks(v any, shape *value.Shape) bool {
	list, _ := v.([]any)
	isObjects := len(list) > 0 && !slices.ContainsFunc(list, func(element any) bool { _, isObject := element.(map[string]any); return !isObject })
	return shape.Traits().Block || isObjects && s.legacySDK && (shape == nil || shape.Child("").Kind() == value.Object)
}

// blocks edits the nested blocks of one name, which dynamic blocks may make.
func (s *solver) blocks(b body, name string, g goal) (*hcledit.Edit, error) {
	shape := b.shape.Child(name)
	if object, isSingle := g.want.(map[string]any); isSingle && len(g.path) == 0 {
		g.want, g.was, g.shape = []any{object}, []any{g.was}, nil
	}
	if shape.Kind() != value.Object {
		shape = shape.Child("")
	}
	var elements []element
	var written []*hclsyntax.Block
	for _, child := range b.Blocks(name) {
		made, err := s.elementsOf(body{child, b.scope, shape})
		if err != nil {
			return nil, err
		}
		elements, written = append(elements, made...), append(written, slices.Repeat([]*hclsyntax.Block{child.Syntax()}, len(made))...)
	}
	file := s.file(b.Syntax().TypeRange)
	if len(b.Blocks(name)) == 1 && len(elements) == 1 && len(g.path) == 0 && value.IsEmpty(g.want) && b.shape.Child(name).Traits().Computed {
		// With no block at all, the provider would keep what there is.
		return s.offer(s.file(written[0].TypeRange).Replace(written[0].Range(), name+" = []"))
	}
	static := func(index int, want any) (*hcledit.Edit, error) {
		text := s.blockText(name, want, shape, nil)
		if len(written) > 0 && written[0].Type == name {
			text = s.blockText(name, withoutUnsaid(g.element(want), written[0]), shape, written[0])
		}
		switch {
		case index < len(written):
			return s.offer(s.file(written[index].TypeRange).AddBlockBefore(written[index], text))
		case index > 0 && slices.Contains(b.Syntax().Body.Blocks, written[index-1]):
			return s.offer(file.AddBlock(b.Syntax(), written[index-1], text))
		default:
			return s.offer(file.AddBlock(b.Syntax(), nil, text))
		}
	}
	return reconcile(elements, g, func(index int, want any) (*hcledit.Edit, error) {
		var ways []way
		for _, child := range slices.Backward(b.Blocks(name)) {
			if _, _, isDynamic := child.Dynamic(); isDynamic && index == len(elements) {
				ways = append(ways, func() (*hcledit.Edit, error) { return s.addToDynamic(body{child, b.scope, shape}, want) })
			}
		}
		return firstOf(append(ways, func() (*hcledit.Edit, error) { return static(index, want) })...)
	})
}

// elementsOf returns a nested block, or those that a dynamic one makes.
func (s *solver) elementsOf(b body) ([]element, error) {
	of := func(b body, remove func() (*hcledit.Edit, error)) element {
		return element{b.value(), func(g goal) (*hcledit.Edit, error) { return s.block(b, g) }, remove}
	}
	iterator, content, isDynamic := b.Dynamic()
	switch {
	case b.Syntax() == nil || isDynamic && b.Argument("for_each") == nil:
		return nil, inJSON(b.Block)
	case !isDynamic:
		return []element{of(b, func() (*hcledit.Edit, error) { return s.offer(s.file(b.Syntax().TypeRange).RemoveBlock(b.Syntax())) })}, nil
	}
	over := node{b.Argument("for_each").Expr, b.scope}
	keys, values, known := over.elements()
	if !known {
		return nil, computed(over)
	}
	elements := make([]element, len(keys))
	for i, key := range keys {
		pair := cty.ObjectVal(map[string]cty.Value{"key": key, "value": values[i]})
		inner := body{content, b.bind(iterator, pair, &origin{over, key, true}), b.shape}
		elements[i] = of(inner, func() (*hcledit.Edit, error) { return s.inCollection(over, key, goal{remove: true}) })
	}
	return elements, nil
}

// withoutUnsaid leaves out of a new block each false or 0 that another block has without saying so.
func withoutUnsaid(g goal, other *hclsyntax.Block) any {
	object, _ := g.want.(map[string]any)
	object = maps.Clone(object)
	maps.DeleteFunc(object, func(name string, member any) bool {
		return value.IsZero(member) && other.Body.Attributes[name] == nil && value.Equal(member, g.member(name).was, nil)
	})
	return object
}

// blockText writes a block with what is set in an object, and can be set by code. It keeps to the order of like, which may be nil.
func (s *solver) blockText(name string, v any, shape *value.Shape, like *hclsyntax.Block) string {
	object, _ := settable(v, shape).(map[string]any)
	place := func(key string) int {
		if like == nil || like.Body.Attributes[key] == nil {
			return math.MaxInt
		}
		return like.Body.Attributes[key].SrcRange.Start.Byte
	}
	var arguments, blocks []string
	for _, key := range slices.SortedFunc(maps.Keys(object), func(a, b string) int { return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b)) }) {
		member, inner := object[key], shape.Child(key)
		switch list, isList := member.([]any); {
		case value.IsEmpty(member):
		case !s.takesBlocks(member, inner):
			arguments = append(arguments, key+" = "+argumentText(member))
		case !isList:
			blocks = append(blocks, s.blockText(key, member, inner, nil))
		default:
			for _, element := range list {
				blocks = append(blocks, s.blockText(key, element, inner.Child(""), nil))
			}
		}
	}
	return hcledit.Block(name, append(arguments, blocks...))
}

// argumentText writes a JSON document as a call of jsonencode, where that gives the very same text.
func argumentText(v any) string {
	if document, ok := value.Document(v); ok && value.Encode(document) == v {
		return "jsonencode(" + hcledit.Value(document) + ")"
	}
	return hcledit.Value(v)
}

func keyStep(name string) addr.Step { return addr.Step{Key: addr.StringKey(name)} }
