package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/internal/tf/planjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// FirstDifference compares the code with a plan's account of it, as far as that goes: the arguments
// of blocks that both have, their constants, and the defaults of variables. It returns "" if they agree.
func (t *Tree) FirstDifference(planned *planjson.Configuration) string {
	for _, r := range t.sorted {
		if other := planned.Resources[r.Address]; other != nil && !r.body.lossy {
			if name := differentArgument(r.body, other.Expressions); name != "" {
				return fmt.Sprintf("its %s of %s differs from the code at %s", name, r.Address, r.ArgumentPos(name))
			}
		}
	}
	for _, m := range t.Modules() {
		other := planned.Modules[m.Address]
		if other == nil {
			continue
		}
		if m.Call != nil {
			arguments := m.Call.block.without("source", "version", "count", "for_each", "providers", "depends_on", "lifecycle", "_")
			if name := differentArgument(arguments, other.Call.Expressions); name != "" {
				return fmt.Sprintf("its %s of %s differs from the code at %s", name, m.Address, m.Call.Pos)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(m.variables)) {
			v := m.variables[name]
			if declared := other.Variables[name]; declared != nil && !sameScalar(v.block.expr("default"), declared.Default) {
				return fmt.Sprintf("its default of var.%s differs from the code at %s", name, v.block.pos)
			}
		}
	}
	return ""
}

// differentArgument returns the name of the first argument or nested block that differs.
func differentArgument(b *block, planned map[string]*tfjson.Expression) string {
	names := b.names()
	for _, name := range slices.Sorted(maps.Keys(planned)) {
		if !slices.Contains(names, name) {
			return name
		}
	}
	for _, name := range names {
		expr, other := b.expr(name), planned[name]
		switch {
		case isJSON(expr) && other == nil: // it may be a dynamic block
		case expr != nil && other == nil:
			return name
		case other == nil || other.ExpressionData == nil:
		case expr != nil && other.NestedBlocks == nil && !sameExpression(expr, other):
			return name
		case expr == nil && !sameBlocks(b.children(name), other.NestedBlocks):
			return name
		}
	}
	return ""
}

// sameBlocks passes over dynamic blocks, which a plan leaves out, and over blocks that a plan shows as one value.
func sameBlocks(blocks []*block, planned []map[string]*tfjson.Expression) bool {
	static := slices.DeleteFunc(blocks, (*block).isDynamic)
	return planned == nil || slices.EqualFunc(static, planned, func(b *block, other map[string]*tfjson.Expression) bool { return differentArgument(b, other) == "" })
}

// sameExpression compares the constants of two expressions, or else what they refer to.
func sameExpression(expr hcl.Expression, planned *tfjson.Expression) bool {
	coded, told := map[string]bool{}, map[string]bool{}
	for _, traversal := range expr.Variables() {
		name := traversal.RootName()
		if step, ok := traversal[min(1, len(traversal)-1)].(hcl.TraverseAttr); ok {
			coded[name+"."+step.Name] = true
		} else {
			return true // the plan spells this one in a way of its own
		}
	}
	for _, names := range planjson.References(planned) {
		told[names[0]+"."+names[1]] = true
	}
	if len(coded)+len(told) > 0 {
		return maps.Equal(coded, told)
	}
	constant, diags := limit.Constant(expr)
	decoded, ok := ToJSON(constant)
	return diags.HasErrors() || !ok || isJSON(expr) || sameConstant(decoded, planned.ConstantValue)
}

// sameConstant allows for the numbers of a plan's configuration, which are read as floats.
func sameConstant(coded, planned any) bool {
	rounded := func(v any) any {
		return value.MapLeaves(v, func(leaf any, _ bool) any {
			if number, ok := leaf.(json.Number); ok {
				leaf, _ = number.Float64()
			}
			text, _ := value.Text(leaf)
			return text
		})
	}
	return value.Equal(rounded(coded), rounded(planned), nil)
}

// sameScalar compares only scalars, as a variable's type fills in and converts the rest.
func sameScalar(expr hcl.Expression, planned any) bool {
	coded, isScalar := literalString(expr)
	told, wasScalar := value.Text(planned)
	if _, isNumber := planned.(float64); isNumber {
		return !isScalar || sameConstant(json.Number(coded), planned)
	}
	return !isScalar || !wasScalar || coded == told
}

// IgnoresAny reports whether ignore_changes covers an argument or a part of it.
func (r *Resource) IgnoresAny(argument string) bool {
	return slices.ContainsFunc(r.Ignores, func(rule Ignore) bool { return rule.All || field(rule.Path, 0) == argument })
}
