package config

import (
	"math"
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/state/addr"
)

func isJSON(expr hcl.Expression) bool {
	_, native := expr.(hclsyntax.Expression)
	return expr != nil && !native
}

// literal returns the value of an expression that needs no context, converted
// to a type. It reports false for a nil expression and for null.
func literal(expr hcl.Expression, want cty.Type) (cty.Value, bool) {
	if expr == nil {
		return cty.NilVal, false
	}
	value, diags := limit.Constant(expr)
	if diags.HasErrors() {
		return cty.NilVal, false
	}
	return knownAs(value, want)
}

func literalString(expr hcl.Expression) (string, bool) {
	if value, ok := literal(expr, cty.String); ok {
		return value.AsString(), true
	}
	return "", false
}

// constantString is literalString for arguments in which OpenTofu allows
// variables, so that a JSON string may be a template.
func constantString(expr hcl.Expression) (string, bool) {
	if expr == nil || len(expr.Variables()) > 0 {
		return "", false
	}
	return literalString(expr)
}

func isTrue(expr hcl.Expression) bool {
	value, ok := literal(expr, cty.Bool)
	return ok && value.True()
}

// maybeTrue reports whether a flag is present and anything but plainly false.
// OpenTofu can compute flags such as prevent_destroy, and to assume true is safer.
func maybeTrue(expr hcl.Expression) bool {
	value, ok := literal(expr, cty.Bool)
	return expr != nil && !isNull(expr) && (!ok || value.True())
}

func isNull(expr hcl.Expression) bool {
	value, diags := limit.Constant(expr)
	return !diags.HasErrors() && value.IsNull()
}

// elements returns the entries of a list written out in brackets.
func elements(expr hcl.Expression) ([]hcl.Expression, bool) {
	if expr == nil {
		return nil, true
	}
	list, diags := hcl.ExprList(expr)
	return list, !diags.HasErrors()
}

// members returns the entries of an object written out in braces.
func members(expr hcl.Expression) ([]hcl.KeyValuePair, bool) {
	if expr == nil {
		return nil, false
	}
	pairs, diags := hcl.ExprMap(expr)
	return pairs, !diags.HasErrors()
}

// unquoted returns the code inside a string, which is how JSON and old
// Terraform versions write addresses. Any other expression is returned as it is.
func unquoted(expr hcl.Expression) hcl.Expression {
	text, ok := literalString(expr)
	if !ok {
		return expr
	}
	inner, diags := limit.ParseExpression([]byte(text), expr.Range().Filename, expr.Range().Start)
	if diags.HasErrors() {
		return expr
	}
	return inner
}

// computedStep stands in a path for a splat or an index that is not a literal.
var computedStep addr.Step

// staticPath reads an address or attribute path, quoted or not.
func staticPath(expr hcl.Expression) (addr.Path, bool) {
	path, _ := chain(unquoted(expr))
	return path, path != nil
}

// chain reads a name followed by attributes, indexes and splats, and returns
// the path and the expression of the name. For anything else the path is nil.
func chain(expr hcl.Expression) (addr.Path, *hclsyntax.ScopeTraversalExpr) {
	var source hcl.Expression
	var more addr.Path
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return stepsOf(expr.Traversal), expr
	case *hclsyntax.AnonSymbolExpr:
		return addr.Path{computedStep}, nil
	case *hclsyntax.RelativeTraversalExpr:
		source, more = expr.Source, stepsOf(expr.Traversal)
	case *hclsyntax.IndexExpr:
		source, more = expr.Collection, addr.Path{computedStep}
	case *hclsyntax.SplatExpr:
		source = expr.Source
		more, _ = chain(expr.Each)
	default:
		return nil, nil
	}
	path, root := chain(source)
	if path == nil {
		return nil, nil
	}
	return append(path, more...), root
}

func stepsOf(traversal hcl.Traversal) addr.Path {
	path := make(addr.Path, len(traversal))
	for i, part := range traversal {
		switch part := part.(type) {
		case hcl.TraverseRoot:
			path[i].Attr = part.Name
		case hcl.TraverseAttr:
			path[i].Attr = part.Name
		case hcl.TraverseIndex:
			path[i].Key = keyOf(part.Key)
		}
	}
	return path
}

// keyOf returns the zero Key for what is neither a string nor an index.
func keyOf(value cty.Value) addr.Key {
	switch {
	case value.IsNull() || !value.IsKnown():
	case value.Type() == cty.String:
		return addr.StringKey(value.AsString())
	case value.Type() == cty.Number:
		if n, accuracy := value.AsBigFloat().Int64(); accuracy == big.Exact && n >= 0 && n <= math.MaxInt32 {
			return addr.IntKey(int(n))
		}
	}
	return addr.Key{}
}

// field returns the name that the i'th step of a path selects, or "".
func field(path addr.Path, i int) string {
	if i >= len(path) {
		return ""
	}
	name, _ := path[i].Field()
	return name
}
