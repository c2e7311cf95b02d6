package config

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// maxExponent keeps a number such as 1e999999999 from being written out in full.
const maxExponent = 4096

// ToJSON converts an unmarked value. It reports false if a part is unknown.
func ToJSON(value cty.Value) (any, bool) {
	switch kind := value.Type(); {
	case !value.IsKnown():
		return nil, false
	case value.IsNull():
		return nil, true
	case kind == cty.String:
		return value.AsString(), true
	case kind == cty.Bool:
		return value.True(), true
	case kind == cty.Number:
		number := value.AsBigFloat()
		if exponent := number.MantExp(nil); number.IsInf() || max(exponent, -exponent) > maxExponent {
			return nil, false
		}
		return json.Number(number.Text('f', -1)), true
	case kind.IsMapType() || kind.IsObjectType():
		object := map[string]any{}
		for key, member := range value.Elements() {
			decoded, ok := ToJSON(member)
			if !ok {
				return nil, false
			}
			object[key.AsString()] = decoded
		}
		return object, true
	}
	list := []any{}
	for _, member := range value.Elements() {
		decoded, ok := ToJSON(member)
		if !ok {
			return nil, false
		}
		list = append(list, decoded)
	}
	return list, true
}

// fromJSON returns an unknown value for what is not JSON.
func fromJSON(value any) cty.Value {
	switch value := value.(type) {
	case nil:
		return cty.NullVal(cty.DynamicPseudoType)
	case string:
		return cty.StringVal(value)
	case bool:
		return cty.BoolVal(value)
	case json.Number, float64:
		if number, err := cty.ParseNumberVal(fmt.Sprint(value)); err == nil {
			return number
		}
	case []any:
		elements := make([]cty.Value, len(value))
		for i, element := range value {
			elements[i] = fromJSON(element)
		}
		return cty.TupleVal(elements)
	case map[string]any:
		members := make(map[string]cty.Value, len(value))
		for name, member := range value {
			members[name] = fromJSON(member)
		}
		return cty.ObjectVal(members)
	}
	return cty.DynamicVal
}

func holdsObject(value any) bool {
	list, _ := value.([]any)
	_, isObject := value.(map[string]any)
	return isObject || slices.ContainsFunc(list, holdsObject)
}

// reshape wraps and unwraps lone blocks in value to match like, and drops the
// comments of blocks in JSON syntax. It changes value in place.
func reshape(value, like any) any {
	switch like := like.(type) {
	case []any:
		if object, ok := value.(map[string]any); ok {
			value = []any{object}
		}
		if list, ok := value.([]any); ok && len(like) > 0 {
			for i := range list {
				list[i] = reshape(list[i], like[min(i, len(like)-1)])
			}
		}
	case map[string]any:
		if list, ok := value.([]any); ok && len(list) == 1 && holdsObject(list[0]) {
			value = list[0]
		}
		if object, ok := value.(map[string]any); ok {
			if _, isKey := like["//"]; !isKey {
				delete(object, "//")
			}
			for name, member := range object {
				object[name] = reshape(member, like[name])
			}
		}
	}
	return value
}
