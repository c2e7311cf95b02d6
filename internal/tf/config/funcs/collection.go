package funcs

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var errArguments = errors.New("unsuitable arguments")

// shallow is a collection whose elements keep their own marks.
var shallow = function.Parameter{Type: cty.DynamicPseudoType, AllowMarked: true}

func isOrdered(kind cty.Type) bool { return kind.IsListType() || kind.IsTupleType() }

func isSequence(kind cty.Type) bool { return isOrdered(kind) || kind.IsSetType() }

var lengthFunc = define(func(args []cty.Value) (cty.Value, error) {
	collection, marks := args[0].Unmark()
	switch {
	case collection.Type() == cty.String:
		return stdlib.Strlen(args[0])
	case collection.Type().IsObjectType():
		return cty.NumberIntVal(int64(collection.LengthInt())).WithMarks(marks), nil
	}
	return stdlib.Length(args[0])
}, shallow)

// lookupFunc differs from cty's in that the default may be null or left out.
var lookupFunc = variadic(func(args []cty.Value) (cty.Value, error) {
	collection, marks := args[0].Unmark()
	kind, key := collection.Type(), args[1]
	switch {
	case len(args) > 3 || !kind.IsObjectType() && !kind.IsMapType():
		return cty.NilVal, errArguments
	case kind.IsObjectType() && kind.HasAttribute(key.AsString()):
		return collection.GetAttr(key.AsString()).WithMarks(marks), nil
	case len(args) == 3 && kind.IsMapType():
		// The default must suit the map even where it is not needed.
		fallback, err := convert.Convert(args[2], kind.ElementType())
		if err != nil {
			return cty.NilVal, err
		}
		args = []cty.Value{args[0], key, fallback}
	}
	if kind.IsMapType() && collection.HasIndex(key).True() {
		return collection.Index(key).WithMarks(marks), nil
	}
	if len(args) < 3 {
		return cty.NilVal, errArguments
	}
	return args[2].WithMarks(marks), nil
}, &anything, shallow, text)

// coalesceFunc differs from cty's in that it passes over empty strings too.
var coalesceFunc = variadic(func(args []cty.Value) (cty.Value, error) {
	kinds := make([]cty.Type, len(args))
	for i, arg := range args {
		kinds[i] = arg.Type()
	}
	common, _ := convert.UnifyUnsafe(kinds)
	if common == cty.NilType {
		return cty.NilVal, errArguments
	}
	for _, arg := range args {
		arg, err := convert.Convert(arg, common)
		if err != nil || !arg.IsKnown() {
			return cty.DynamicVal, nil
		}
		if !arg.IsNull() && !arg.RawEquals(cty.StringVal("")) {
			return arg, nil
		}
	}
	return cty.NilVal, errArguments
}, &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true})

// containsFunc gives an unknown value for a search for null, which some versions refuse.
var containsFunc = define(func(args []cty.Value) (cty.Value, error) {
	if args[1].IsNull() {
		return cty.DynamicVal, nil
	}
	return stdlib.Contains(args[0], args[1])
}, value, anything)

// distinctFunc differs from cty's in that it does not compare each element with all before it.
var distinctFunc = define(func(args []cty.Value) (cty.Value, error) {
	list := args[0]
	if !list.IsWhollyKnown() {
		return cty.UnknownVal(list.Type()), nil
	}
	if list.LengthInt() == 0 {
		return list, nil
	}
	var kept []cty.Value
	seen := cty.NewValueSet(list.Type().ElementType())
	for _, element := range list.Elements() {
		if key, _ := cty.Transform(element, unsignedZero); !seen.Has(key) { // unsignedZero never fails
			seen.Add(key)
			kept = append(kept, element)
		}
	}
	return cty.ListVal(kept), nil
}, function.Parameter{Type: cty.List(cty.DynamicPseudoType)})

// unsignedZero is for sets, which tell -0 from 0 though the two are equal.
func unsignedZero(_ cty.Path, v cty.Value) (cty.Value, error) {
	if v.RawEquals(cty.Zero) {
		return cty.Zero, nil
	}
	return v, nil
}

var oneFunc = define(func(args []cty.Value) (cty.Value, error) {
	switch list := args[0]; {
	case !isSequence(list.Type()):
	case !list.Length().IsKnown():
		return cty.DynamicVal, nil
	case list.LengthInt() == 1:
		return list.AsValueSlice()[0], nil
	case list.LengthInt() == 0 && list.Type().IsTupleType():
		return cty.NullVal(cty.DynamicPseudoType), nil
	case list.LengthInt() == 0:
		return cty.NullVal(list.Type().ElementType()), nil
	}
	return cty.NilVal, errArguments
}, value)

var indexFunc = define(func(args []cty.Value) (cty.Value, error) {
	if !isOrdered(args[0].Type()) {
		return cty.NilVal, errArguments
	}
	for i, element := range args[0].Elements() {
		if equal := element.Equals(args[1]); !equal.IsKnown() {
			return cty.DynamicVal, nil
		} else if equal.True() {
			return i, nil
		}
	}
	return cty.NilVal, errArguments
}, value, value)

var sumFunc = define(func(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return cty.DynamicVal, nil
	}
	if !isSequence(args[0].Type()) || args[0].LengthInt() == 0 {
		return cty.NilVal, errArguments
	}
	total := cty.Zero
	for _, element := range args[0].Elements() {
		element, err := convert.Convert(element, cty.Number)
		if err != nil || element.IsNull() {
			return cty.NilVal, errArguments
		}
		total = total.Add(element)
	}
	return total, nil
}, value)

// quantifier makes anytrue (decisive is true) and alltrue (false). One element equal
// to decisive settles the result. Null counts as false.
func quantifier(decisive bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		if !args[0].IsWhollyKnown() {
			return cty.UnknownVal(cty.Bool), nil
		}
		for _, element := range args[0].Elements() {
			if element.RawEquals(cty.True) == decisive {
				return cty.BoolVal(decisive), nil
			}
		}
		return cty.BoolVal(!decisive), nil
	}, function.Parameter{Type: cty.List(cty.Bool)})
}
