package follow

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// set returns the next edit that brings an expression to a goal.
func (s *solver) set(n node, g goal) (*hcledit.Edit, error) {
	s.depth++
	defer func() { s.depth-- }()
	if s.depth > deepest {
		return nil, computed(n)
	}
	if len(g.path) == 0 {
		current := n.value()
		// A provider may tell two layouts of a JSON document apart, so its literal decides.
		if _, isDocument := value.Document(g.want); !isDocument && current != config.UnknownText && g.isMetBy(current) {
			return nil, nil
		}
		object, isObject := current.(map[string]any)
		if _, wantsObject := g.want.(map[string]any); isObject && wantsObject {
			g, _ = g.firstUnmet(object)
		}
	}
	if object, isObject := s.objectOf(n); isObject {
		return s.object(n, object, g)
	}
	if items, diags := hcl.ExprList(n.expr); !diags.HasErrors() {
		return s.tuple(n, items, g)
	}
	return s.through(n, g)
}

// through follows an expression that is no list and no object.
func (s *solver) through(n node, g goal) (*hcledit.Edit, error) {
	switch e := n.expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return s.set(n.with(e.Expression), g)
	case *hclsyntax.TemplateWrapExpr:
		return s.set(n.with(e.Wrapped), g)
	case *hclsyntax.ScopeTraversalExpr:
		return s.reference(n, config.Steps(e.Traversal), g)
	case *hclsyntax.RelativeTraversalExpr:
		return s.set(n.with(e.Source), g.behind(config.Steps(e.Traversal)...))
	case *hclsyntax.IndexExpr:
		return s.index(n, e.Collection, e.Key, g)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(n, e, g)
	case *hclsyntax.FunctionCallExpr:
		return s.call(n, e, g)
	case *hclsyntax.ForExpr:
		return s.comprehension(n, e, g)
	case *hclsyntax.TemplateExpr:
		return s.template(n, e, g)
	case *hclsyntax.LiteralValueExpr:
		return s.replace(n, g)
	case *hclsyntax.UnaryOpExpr:
		return s.unary(n, e, g)
	case hclsyntax.Expression:
		return nil, computed(n)
	default:
		return s.jsonScalar(n, g)
	}
}

// replace puts the wanted value in the place of a literal.
func (s *solver) replace(n node, g goal) (*hcledit.Edit, error) {
	if g.remove {
		return nil, nil
	}
	want := g.appliedTo(nil)
	if len(g.path) == 0 && !g.exact {
		want = inTypeOf(n.value(), settable(want, g.shape))
	}
	file := s.fileOf(n)
	return s.offer(file.Replace(n.expr.Range(), file.Value(want)))
}

// inTypeOf keeps the type of a literal that Terraform converts, as a number in a tag.
func inTypeOf(literal, want any) any {
	text, isScalar := value.Text(want)
	converted, err := value.Decode([]byte(text))
	switch literal.(type) {
	case string:
		if isScalar {
			return text
		}
	case json.Number, bool:
		_, isNumber := converted.(json.Number)
		if _, isSwitch := converted.(bool); err == nil && (isNumber || isSwitch) && value.Encode(converted) == text {
			return converted
		}
	}
	return want
}

func (s *solver) unary(n node, e *hclsyntax.UnaryOpExpr, g goal) (*hcledit.Edit, error) {
	wanted, isSwitch := g.want.(bool)
	switch {
	case len(e.Variables()) == 0: // a negative number
		return s.replace(n, g)
	case isSwitch && e.Op == hclsyntax.OpLogicalNot:
		return s.set(n.with(e.Val), goal{want: !wanted})
	default:
		return nil, computed(n)
	}
}

// jsonScalar edits a value in JSON syntax. A string there may be a template, whose parts have their places only if it has no escapes.
func (s *solver) jsonScalar(n node, g goal) (*hcledit.Edit, error) {
	if _, isConstant := n.site.(constants); isConstant || len(n.expr.Variables()) == 0 && n.value() != config.UnknownText {
		return s.replace(n, g)
	}
	text, _ := config.Approximate(constants{}.Eval(n.expr, nil)).(string)
	start := n.expr.Range().Start
	start.Byte++
	template, _ := hclsyntax.ParseTemplate([]byte(text), n.expr.Range().Filename, start) // one that fails is neither kind
	if parts, ok := template.(*hclsyntax.TemplateExpr); ok && s.fileOf(n).Text(n.expr.Range()) == `"`+text+`"` {
		return s.template(n.with(parts), parts, g)
	}
	if wrap, ok := template.(*hclsyntax.TemplateWrapExpr); ok {
		if reference, ok := wrap.Wrapped.(*hclsyntax.ScopeTraversalExpr); ok {
			return s.reference(n, config.Steps(reference.Traversal), g)
		}
	}
	return nil, computed(n)
}

// object edits an object that is written out.
func (s *solver) object(n node, object writtenObject, g goal) (*hcledit.Edit, error) {
	if len(g.path) == 0 {
		return s.replace(n, g)
	}
	name, isField := g.path[0].Field()
	if !isField && s.fileOf(n).JSON {
		return s.set(n, g.inside()) // a single block
	} else if !isField {
		name = strconv.Itoa(g.path[0].Key.Index())
	}
	file := s.fileOf(n)
	at, has := object.places[name]
	switch {
	case has && g.removes():
		return s.offer(file.Collection(n.expr).Remove(at))
	case has:
		return s.set(n.with(object.pairs[at].Value), g.inside())
	case g.remove:
		return nil, nil
	}
	return s.offer(file.Collection(n.expr).AddMember(name, file.Value(g.inside().appliedTo(nil))))
}

// writtenObject is an object in braces, with the place of each key. Of two that are equal the last counts.
type writtenObject struct {
	pairs  []hcl.KeyValuePair
	places map[string]int
}

// objectOf reads an object in braces, and only once if its keys are the same in every scope.
func (s *solver) objectOf(n node) (object writtenObject, isObject bool) {
	native, _ := n.expr.(*hclsyntax.ObjectConsExpr)
	if known, isKnown := s.objects[native]; isKnown {
		return known, true
	}
	pairs, diags := hcl.ExprMap(n.expr)
	if diags.HasErrors() {
		return writtenObject{}, false
	}
	object = writtenObject{pairs, map[string]int{}}
	for at, pair := range pairs {
		object.places[value.LeafKey(n.with(pair.Key).value())] = at
	}
	if native == nil || slices.ContainsFunc(pairs, func(pair hcl.KeyValuePair) bool { return len(pair.Key.Variables()) > 0 }) {
		return object, true
	}
	return remembered(&s.objects, native, func() writtenObject { return object }), true
}

// index follows collection[key].
func (s *solver) index(n node, collection, key hcl.Expression, g goal) (*hcledit.Edit, error) {
	step := addr.Step{Key: config.KeyOf(n.with(key).eval())}
	if step.Key.Kind() == addr.NoKey {
		return nil, computed(n)
	}
	return s.set(n.with(collection), g.behind(step))
}

// conditional turns a switch if the other result is the wanted one, and otherwise edits the result that is taken.
func (s *solver) conditional(n node, e *hclsyntax.ConditionalExpr, g goal) (*hcledit.Edit, error) {
	holds, known := n.with(e.Condition).truth()
	if !known {
		return nil, computed(n)
	}
	taken, other := e.TrueResult, e.FalseResult
	if !holds {
		taken, other = other, taken
	}
	edit := func() (*hcledit.Edit, error) { return s.set(n.with(taken), g) }
	if whole, otherwise := g.whole(n.value()), n.with(other).value(); isPartlyUnknown(otherwise) || !whole.isMetBy(otherwise) {
		return edit()
	}
	return firstOf(func() (*hcledit.Edit, error) { return s.set(n.with(e.Condition), goal{want: !holds}) }, edit)
}

// count lowers one. Of a conditional it only turns the switch, as `enabled ? 0 : 0` would mislead.
func (s *solver) count(n node, to int) (*hcledit.Edit, error) {
	if e, isSwitched := n.expr.(*hclsyntax.ConditionalExpr); isSwitched && to == 0 {
		holds, _ := n.with(e.Condition).truth()
		return s.set(n.with(e.Condition), goal{want: !holds})
	}
	return s.set(n, goal{want: json.Number(strconv.Itoa(to))})
}

func (n node) truth() (holds, known bool) {
	v, err := convert.Convert(n.eval(), cty.Bool)
	known = err == nil && v.IsKnown() && !v.IsNull()
	return known && v.True(), known
}

// comprehension follows a for expression to the element that a part of its result is made of.
func (s *solver) comprehension(n node, e *hclsyntax.ForExpr, g goal) (*hcledit.Edit, error) {
	over := n.with(e.CollExpr)
	keys, values, known := over.elements()
	if !known || e.Group {
		return nil, computed(n)
	}
	var elements []element
	named := map[string]element{}
	for i, key := range keys {
		inner := node{e.ValExpr, n.bind(e.KeyVar, key, nil).bind(e.ValVar, values[i], &origin{over, key, false})}
		if e.CondExpr != nil {
			if holds, _ := inner.with(e.CondExpr).truth(); !holds {
				continue
			}
		}
		made := element{
			change: func(g goal) (*hcledit.Edit, error) { return s.set(inner, g) },
			remove: func() (*hcledit.Edit, error) { return s.inCollection(over, key, goal{remove: true}) },
		}
		if e.KeyExpr != nil {
			named[value.LeafKey(inner.with(e.KeyExpr).value())] = made
		} else {
			made.value = inner.value()
			elements = append(elements, made)
		}
	}
	if e.KeyExpr == nil {
		return reconcile(elements, g, func(int, any) (*hcledit.Edit, error) { return nil, computed(n) })
	}
	made, found := named[value.LastName(g.path[:min(1, len(g.path))])]
	switch {
	case len(g.path) == 0 || !found && !g.remove:
		return nil, computed(n)
	case !found:
		return nil, nil
	case g.removes():
		return made.remove()
	default:
		return made.change(g.inside())
	}
}
