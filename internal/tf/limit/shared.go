package limit

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Shared holds, for one module instance, the values of the parts of expressions that read only its
// locals and variables. So merge(local.a, local.b) is worked out once, and not for each key of a for_each.
type Shared struct {
	values    map[hclsyntax.Expression]outcome
	positions map[hclsyntax.Expression]positions
}

type outcome struct {
	value cty.Value
	diags hcl.Diagnostics
}

// IsOfModule reports whether a name has the same value throughout a module instance.
func IsOfModule(name string) bool { return name == "local" || name == "var" }

// Sharing has the meter keep values in shared, or with nil keep none, until the function that it returns is called.
func (m *Meter) Sharing(shared *Shared) (end func()) {
	outer := m.shared
	m.shared = shared
	return func() { m.shared = outer }
}

// sharing returns the copy of an expression, in a form that keeps its value if that can be shared.
func (m *Meter) sharing(original, metered hclsyntax.Expression) hclsyntax.Expression {
	if !m.canShare(original) {
		return metered
	}
	return sharedStep{metered, original, m}
}

func (m *Meter) canShare(expr hclsyntax.Expression) bool {
	names := expr.Variables()
	return m.shadowed == 0 && len(names) > 0 && !slices.ContainsFunc(names, func(name hcl.Traversal) bool { return !IsOfModule(name.RootName()) })
}

type sharedStep struct {
	hclsyntax.Expression
	original hclsyntax.Expression
	meter    *Meter
}

func (s sharedStep) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	shared := s.meter.shared
	if shared == nil {
		return s.Expression.Value(ctx)
	}
	if known, done := shared.values[s.original]; done {
		return known.value, slices.Clip(known.diags)
	}
	value, diags := s.Expression.Value(ctx)
	if s.meter.passed == nil {
		if shared.values == nil {
			shared.values = map[hclsyntax.Expression]outcome{}
		}
		shared.values[s.original] = outcome{value, diags}
	}
	return value, slices.Clip(diags)
}
