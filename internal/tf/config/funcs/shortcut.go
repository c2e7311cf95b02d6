package funcs

import (
	"slices"

	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"
)

// shortcut gives the result of f without passing it all of a collection, or reports false.
// The collection is known and not null, and rest has the further arguments that f requires.
type shortcut func(f function.Function, collection cty.Value, rest []cty.Value) (result cty.Value, ok bool, err error)

// withShortcut takes the collection as an expression, so that cty does not see its value. cty goes through all of each
// argument in search of marks, and a function that needs only a part is often called once for each element.
func withShortcut(f function.Function, short shortcut) function.Function {
	required := f.Params()[1:]
	return variadic(func(args []cty.Value) (cty.Value, error) {
		collection, diags := customdecode.ExpressionClosureFromVal(args[0]).Value()
		if diags.HasErrors() {
			return cty.NilVal, diags
		}
		rest := slices.Clone(args[1:])
		if len(rest) < len(required) {
			return cty.NilVal, errArguments
		}
		for i, param := range required {
			converted, err := convert.Convert(rest[i], param.Type)
			if err != nil {
				return cty.NilVal, err
			}
			rest[i] = converted
		}
		if collection.IsKnown() && !collection.IsNull() {
			if result, ok, err := short(f, collection, rest); ok {
				return result, err
			}
		}
		return f.Call(append([]cty.Value{collection}, rest...))
	}, &anything, function.Parameter{Type: customdecode.ExpressionClosureType})
}

// lookupShortcut looks in a map or an object that has only the one key, or none.
func lookupShortcut(f function.Function, whole cty.Value, rest []cty.Value) (cty.Value, bool, error) {
	collection, marks := whole.Unmark()
	key, _ := rest[0].Unmark()
	kind, named := collection.Type(), key.IsKnown() && !key.IsNull()
	var part cty.Value
	switch {
	case kind.IsObjectType() && named && kind.HasAttribute(key.AsString()):
		part = cty.ObjectVal(map[string]cty.Value{key.AsString(): collection.GetAttr(key.AsString())})
	case kind.IsObjectType():
		part = cty.EmptyObjectVal
	case kind.IsMapType() && named && collection.HasIndex(key).True():
		part = cty.MapVal(map[string]cty.Value{key.AsString(): collection.Index(key)})
	case kind.IsMapType():
		part = cty.MapValEmpty(kind.ElementType())
	default:
		return cty.NilVal, false, nil
	}
	result, err := f.Call(append([]cty.Value{part.WithMarks(marks)}, rest...))
	return result, true, err
}

func elementShortcut(_ function.Function, whole cty.Value, rest []cty.Value) (cty.Value, bool, error) {
	list, marks := whole.Unmark()
	number, numberMarks := rest[0].Unmark()
	var index int
	if len(rest) > 1 || !isOrdered(list.Type()) || list.LengthInt() == 0 || gocty.FromCtyValue(number, &index) != nil || index < 0 {
		return cty.NilVal, false, nil
	}
	return list.Index(cty.NumberIntVal(int64(index%list.LengthInt()))).WithMarks(marks, numberMarks), true, nil
}

func lengthShortcut(_ function.Function, whole cty.Value, rest []cty.Value) (cty.Value, bool, error) {
	collection, marks := whole.Unmark()
	if kind := collection.Type(); len(rest) > 0 || !isOrdered(kind) && !kind.IsMapType() && !kind.IsObjectType() {
		return cty.NilVal, false, nil
	}
	return cty.NumberIntVal(int64(collection.LengthInt())).WithMarks(marks), true, nil
}
