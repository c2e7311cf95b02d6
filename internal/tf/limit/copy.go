package limit

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// copy returns an expression with a [step] around each operation. The original stays as
// it is, since other code goes by its form.
func (m *Meter) copy(expr hclsyntax.Expression) hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		if isHuge(e.Val) {
			return hugeNumber{e, m}
		}
	case *hclsyntax.ScopeTraversalExpr:
		return m.traversing(e, e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		c := *e
		c.Source = m.copy(e.Source)
		return m.traversing(&c, e.Traversal)
	case *hclsyntax.ParenthesesExpr:
		c := *e
		c.Expression = m.copy(e.Expression)
		return &c
	case *hclsyntax.TemplateWrapExpr:
		c := *e
		c.Wrapped = m.copy(e.Wrapped)
		return &c
	case *hclsyntax.ObjectConsKeyExpr:
		c := *e
		if hcl.ExprAsKeyword(e.Wrapped) == "" {
			c.Wrapped = m.copy(e.Wrapped)
		}
		return &c
	case *hclsyntax.IndexExpr:
		c := *e
		c.Collection, c.Key = m.copy(e.Collection), m.copy(e.Key)
		return m.counting(&c)
	case *hclsyntax.ConditionalExpr:
		c := *e
		c.Condition, c.TrueResult, c.FalseResult = m.copy(e.Condition), beside(e.FalseResult, m.copy(e.TrueResult)), beside(e.TrueResult, m.copy(e.FalseResult))
		return m.sharing(e, m.counting(&c))
	case *hclsyntax.UnaryOpExpr:
		c := *e
		c.Val = m.copy(e.Val)
		return m.building(&c)
	case *hclsyntax.BinaryOpExpr:
		c := *e
		c.LHS, c.RHS = m.copy(e.LHS), m.copy(e.RHS)
		return m.building(&c)
	case *hclsyntax.SplatExpr:
		c := *e
		c.Source, c.Each = m.copy(e.Source), m.copy(e.Each)
		return m.building(&c)
	case *hclsyntax.FunctionCallExpr:
		c := *e
		c.Args = m.copyAll(e.Args)
		return m.sharing(e, m.building(m.searching(e, &c)))
	case *hclsyntax.TupleConsExpr:
		c := *e
		c.Exprs = m.copyAll(e.Exprs)
		return m.building(&c)
	case *hclsyntax.ObjectConsExpr:
		c := *e
		c.Items = nil
		for _, item := range e.Items {
			c.Items = append(c.Items, hclsyntax.ObjectConsItem{KeyExpr: m.copy(item.KeyExpr), ValueExpr: m.copy(item.ValueExpr)})
		}
		return m.building(&c)
	case *hclsyntax.ForExpr:
		if IsOfModule(e.KeyVar) || IsOfModule(e.ValVar) {
			m.shadowed++
			defer func() { m.shadowed-- }()
		}
		c := *e
		c.CollExpr, c.ValExpr = m.copy(e.CollExpr), m.counting(m.copy(e.ValExpr))
		if e.KeyExpr != nil {
			c.KeyExpr = m.counting(m.copy(e.KeyExpr))
		}
		if e.CondExpr != nil {
			c.CondExpr = m.counting(m.copy(e.CondExpr))
		}
		return m.sharing(e, m.building(&c))
	case *hclsyntax.TemplateJoinExpr:
		c := *e
		c.Tuple = m.copy(e.Tuple)
		return m.building(&c)
	case *hclsyntax.TemplateExpr:
		if e.IsStringLiteral() {
			return e
		}
		c := *e
		c.Parts = m.copyAll(e.Parts)
		for i, part := range c.Parts { // each counts before they are joined
			c.Parts[i] = m.building(part)
		}
		return m.building(&c)
	}
	return expr
}

func (m *Meter) copyAll(exprs []hclsyntax.Expression) []hclsyntax.Expression {
	copies := make([]hclsyntax.Expression, len(exprs))
	for i, expr := range exprs {
		copies[i] = m.copy(expr)
	}
	return copies
}

func (m *Meter) counting(expr hclsyntax.Expression) hclsyntax.Expression {
	if _, isCounted := expr.(step); isCounted {
		return expr
	}
	return step{Expression: expr, meter: m}
}

func (m *Meter) building(expr hclsyntax.Expression) hclsyntax.Expression {
	if counted, isCounted := expr.(step); isCounted {
		expr = counted.Expression
	}
	return step{Expression: expr, meter: m, builds: true}
}

// traversing minds the numbers in a traversal, as a map would write its key out.
func (m *Meter) traversing(expr hclsyntax.Expression, traversal hcl.Traversal) hclsyntax.Expression {
	for _, part := range traversal {
		if index, isIndex := part.(hcl.TraverseIndex); isIndex && isHuge(index.Key) {
			return hugeNumber{expr, m}
		}
	}
	return expr
}

// isHuge takes a literal. One that is infinite was too large even to be read.
func isHuge(literal cty.Value) bool {
	if literal.Type() != cty.Number || !literal.IsKnown() {
		return false
	}
	_, err := Measure(literal)
	return err != nil || literal.AsBigFloat().IsInf()
}

// hugeNumber is an expression that is not evaluated, for a number in it.
type hugeNumber struct {
	hclsyntax.Expression
	meter *Meter
}

func (h hugeNumber) Value(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	h.meter.charge(1, ErrNumber)
	return cty.DynamicVal, nil
}
