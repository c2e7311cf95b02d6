package funcs

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// toCollection makes tolist and its like.
func toCollection(want cty.Type) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true}},
		Type:   function.StaticReturnType(want),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return limit.Convert(args[0], want) },
	})
}

// converting has [limit.Convert], and not HCL, make the lists and sets that a function takes.
func converting(f function.Function) function.Function {
	params, rest := f.Params(), f.VarParam()
	required := slices.Repeat([]function.Parameter{anything}, len(params))
	if rest != nil {
		params, rest = append(params, *rest), &anything
	}
	if !slices.ContainsFunc(params, func(p function.Parameter) bool { return p.Type.IsCollectionType() }) {
		return f
	}
	return variadic(func(args []cty.Value) (result cty.Value, err error) {
		converted := make([]cty.Value, len(args))
		for i, arg := range args {
			if converted[i], err = limit.Convert(arg, params[min(i, len(params)-1)].Type); err != nil {
				return cty.NilVal, err
			}
		}
		return f.Call(converted)
	}, rest, required...)
}
