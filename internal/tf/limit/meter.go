package limit

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Meter evaluates expressions, and counts their steps. It is not safe for concurrent use.
type Meter struct {
	// Checkpoint, if set, is called every so often.
	Checkpoint func()

	copies map[hcl.Expression][]hclsyntax.Expression
	// failed keeps an expression from passing its limit again for each instance.
	failed map[hcl.Expression]error
	// shared is nil unless [Meter.Sharing] has set it.
	shared *Shared
	// shadowed counts the loops around what is being copied that bind local or var.
	shadowed int
	// These are those of the outermost expression that is being evaluated.
	steps  int
	passed error
	depth  int
	// constantSteps is the limit for one that has no context, and otherwise 0.
	constantSteps int
	allSteps      int
}

// Constant is expr.Value(nil), with a limit that is passed as one more error.
func Constant(expr hcl.Expression) (cty.Value, hcl.Diagnostics) {
	value, diags, err := new(Meter).Value(expr, nil)
	if err != nil {
		return value, hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "the expression " + err.Error(), Subject: expr.Range().Ptr(), Extra: err}}
	}
	return value, diags
}

// Value is expr.Value(ctx). If that passes a limit, the value is unknown and the error an [Error].
func (m *Meter) Value(expr hcl.Expression, ctx *hcl.EvalContext) (value cty.Value, diags hcl.Diagnostics, err error) {
	if err := m.failed[expr]; err != nil {
		return cty.DynamicVal, nil, err
	}
	if m.depth == 0 {
		m.steps, m.passed, m.constantSteps = 0, nil, 0
		if ctx == nil {
			m.constantSteps = stepsOfConstant + stepsPerByte*(expr.Range().End.Byte-expr.Range().Start.Byte)
		}
	}
	m.depth++
	defer func() { m.depth-- }()
	if native, isNative := expr.(hclsyntax.Expression); isNative {
		value, diags = m.metered(native).Value(ctx)
	} else {
		value, diags = m.jsonValue(expr, ctx)
	}
	if m.passed == nil {
		return value, diags, nil
	}
	if m.failed == nil {
		m.failed = map[hcl.Expression]error{}
	}
	m.failed[expr] = m.passed
	return cty.DynamicVal, nil, m.passed
}

// Steps returns how many the last expression took.
func (m *Meter) Steps() int { return m.steps }

// Spend counts the steps of other work against the limit for all expressions.
func (m *Meter) Spend(steps int) error {
	if m.Checkpoint != nil {
		m.Checkpoint()
	}
	m.allSteps += steps
	if m.allSteps > stepsOfAll {
		return errAllSteps
	}
	return nil
}

func (m *Meter) charge(steps int, err error) {
	m.steps += steps
	m.passed = cmp.Or(m.passed, err, m.Spend(steps))
	switch {
	case m.passed != nil:
	case m.steps > stepsOfOne:
		m.passed = errSteps
	case m.constantSteps > 0 && m.steps > m.constantSteps:
		m.passed = errConstant
	}
}

// metered returns the copy of an expression that counts its steps.
func (m *Meter) metered(expr hclsyntax.Expression) hclsyntax.Expression {
	switch expr := expr.(type) { // the most common ones are not worth keeping
	case *hclsyntax.LiteralValueExpr, *hclsyntax.ScopeTraversalExpr:
		return m.copy(expr)
	case *hclsyntax.TemplateExpr:
		if expr.IsStringLiteral() {
			return expr
		}
	}
	return m.cached(expr, func() []hclsyntax.Expression { return []hclsyntax.Expression{m.copy(expr)} })[0]
}

func (m *Meter) cached(expr hcl.Expression, compute func() []hclsyntax.Expression) []hclsyntax.Expression {
	if m.copies == nil {
		m.copies = map[hcl.Expression][]hclsyntax.Expression{}
	}
	copies, ok := m.copies[expr]
	if !ok {
		copies = compute()
		m.copies[expr] = copies
	}
	return copies
}

// jsonValue tries the templates first, as HCL parses them where no meter can get in. With no context they are plain text.
func (m *Meter) jsonValue(expr hcl.Expression, ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if ctx != nil {
		for _, template := range m.cached(expr, func() []hclsyntax.Expression { return m.copyAll(Templates(expr)) }) {
			_, _ = template.Value(ctx) // only its steps count
		}
	}
	if m.passed != nil {
		return cty.DynamicVal, nil
	}
	value, diags := expr.Value(ctx)
	size, err := Measure(value)
	m.charge(size.steps(), err)
	return value, diags
}

// Templates returns those in an expression of JSON syntax that are more than plain text.
func Templates(expr hcl.Expression) (templates []hclsyntax.Expression) {
	if list, diags := hcl.ExprList(expr); !diags.HasErrors() {
		for _, element := range list {
			templates = append(templates, Templates(element)...)
		}
		return templates
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		for _, pair := range pairs {
			templates = append(append(templates, Templates(pair.Key)...), Templates(pair.Value)...)
		}
		return templates
	}
	text, _ := expr.Value(nil) // what is not a string holds none
	if text.Type() != cty.String || !strings.Contains(text.AsString(), "{") {
		return nil
	}
	template, diags := hclsyntax.ParseTemplate([]byte(text.AsString()), expr.Range().Filename, expr.Range().Start)
	if diags.HasErrors() {
		return nil
	}
	return []hclsyntax.Expression{template}
}

// step is an expression that is counted. Once a limit is passed it is unknown, and not an
// error, which try and can would swallow.
type step struct {
	hclsyntax.Expression
	meter *Meter
	// builds is set where its value may be larger than any that it is given.
	builds bool
}

func (s step) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	m := s.meter
	if m.passed != nil {
		return cty.DynamicVal, nil
	}
	value, diags := s.Expression.Value(ctx)
	limit, isPassed := passedBy(diags)
	switch {
	case isPassed:
		m.charge(1, limit)
	case s.builds && m.passed == nil:
		size, err := Measure(value)
		if _, isObject := s.Expression.(*hclsyntax.ObjectConsExpr); isObject {
			size.Elements += stepsOfObject
		}
		m.charge(size.steps()+stepsOfDiagnostic*len(diags), err)
	default:
		m.charge(1+stepsOfDiagnostic*len(diags), nil)
	}
	if m.passed != nil {
		return cty.DynamicVal, nil
	}
	return value, diags
}
