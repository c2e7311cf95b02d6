package limit

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Convert gives what [convert.Convert] does. That compares the type of each element with that of each
// other, which takes minutes for a large for_each, and is needless where they are all the same.
func Convert(value cty.Value, want cty.Type) (cty.Value, error) {
	if collection, ok := collect(value, want); ok {
		return collection, nil
	}
	return convert.Convert(value, want)
}

// collect makes a collection of a tuple or an object whose elements all come to have one type.
func collect(value cty.Value, want cty.Type) (_ cty.Value, ok bool) {
	plain, marks := value.Unmark()
	kind := plain.Type()
	fits := kind.IsTupleType() && (want.IsListType() || want.IsSetType()) || kind.IsObjectType() && want.IsMapType()
	if !fits || !plain.IsKnown() || plain.IsNull() || plain.LengthInt() == 0 {
		return cty.NilVal, false
	}
	var elements []cty.Value
	byName := map[string]cty.Value{}
	for key, element := range plain.Elements() {
		element, err := Convert(element, want.ElementType())
		if err != nil || element.Type().HasDynamicTypes() || len(elements) > 0 && !element.Type().Equals(elements[0].Type()) {
			return cty.NilVal, false
		}
		elements = append(elements, element)
		if want.IsMapType() {
			byName[key.AsString()] = element
		}
	}
	switch {
	case want.IsMapType():
		return cty.MapVal(byName).WithMarks(marks), true
	case want.IsSetType():
		return cty.SetVal(elements).WithMarks(marks), true
	}
	return cty.ListVal(elements).WithMarks(marks), true
}

// beside returns one result of a conditional. Where the other is [] or {}, HCL would
// make a list or a map of it the slow way, so it is handed over as one.
func beside(other, result hclsyntax.Expression) hclsyntax.Expression {
	switch other := other.(type) {
	case *hclsyntax.TupleConsExpr:
		if len(other.Exprs) == 0 {
			return collected{result, cty.List(cty.DynamicPseudoType)}
		}
	case *hclsyntax.ObjectConsExpr:
		if len(other.Items) == 0 {
			return collected{result, cty.Map(cty.DynamicPseudoType)}
		}
	}
	return result
}

type collected struct {
	hclsyntax.Expression
	want cty.Type
}

func (c collected) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	value, diags := c.Expression.Value(ctx)
	if collection, ok := collect(value, c.want); ok {
		return collection, diags
	}
	return value, diags
}
