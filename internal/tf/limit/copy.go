package limit

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// copy returns an expression with a [step] around each operation. The original stays as
// it is, since other code goes by its form.
func (m *Meter) copy(expr hclsyntax.Expression) hclsyntax.Expression {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		if _, err := Measure(e.Val); err != nil {
			return m.building(e)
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
		c.Condition, c.TrueResult, c.FalseResult = m.copy(e.Condition), m.copy(e.TrueResult), m.copy(e.FalseResult)
		return m.counting(&c)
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
		return m.building(&c)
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
		c := *e
		c.CollExpr, c.ValExpr = m.copy(e.CollExpr), m.counting(m.copy(e.ValExpr))
		if e.KeyExpr != nil {
			c.KeyExpr = m.counting(m.copy(e.KeyExpr))
		}
		if e.CondExpr != nil {
			c.CondExpr = m.counting(m.copy(e.CondExpr))
		}
		return m.building(&c)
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

// traversing puts an index that is past a limit in the place of its traversal, as a map would write it out.
func (m *Meter) traversing(expr hclsyntax.Expression, traversal hcl.Traversal) hclsyntax.Expression {
	for _, part := range traversal {
		if index, isIndex := part.(hcl.TraverseIndex); isIndex {
			if _, err := Measure(index.Key); err != nil {
				return m.building(&hclsyntax.LiteralValueExpr{Val: index.Key, SrcRange: index.SrcRange})
			}
		}
	}
	return expr
}
