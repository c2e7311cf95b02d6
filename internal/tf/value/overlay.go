package value

import (
	"maps"
	"slices"
)

// Overlay returns the code's value in a form that compares with the actual one. Code
// sets only some attributes of a block, so the others are copied from actual. So is a
// scalar that differs only in type, such as "80" for 80.
func Overlay(code, actual any, shape *Shape) any {
	return overlay(code, actual, shape, false)
}

func overlay(code, actual any, shape *Shape, inList bool) any {
	switch code := code.(type) {
	case map[string]any:
		return overlayObject(code, actual, shape, shape.Kind() == Object || shape.Kind() == Unknown && inList)
	case []any:
		if _, isObject := actual.(map[string]any); isObject && len(code) == 1 {
			return overlay(code[0], actual, shape, true) // a single block, which state holds as an object
		}
		list, _ := actual.([]any)
		return overlayList(code, list, shape)
	}
	text, isScalar := Text(code)
	if actualText, ok := Text(actual); isScalar && ok && text == actualText {
		return actual
	}
	if _, isString := actual.(string); isScalar && isString && shape.Kind() == Scalar {
		return text
	}
	return code
}

func overlayObject(code map[string]any, actual any, shape *Shape, partial bool) any {
	object, _ := actual.(map[string]any)
	result := map[string]any{}
	if partial {
		maps.Copy(result, object)
	}
	for name, member := range code {
		if member != nil && !shape.Child(name).Traits().WriteOnly {
			result[name] = overlay(member, object[name], shape.Child(name), false)
		}
	}
	return result
}

func overlayList(code, actual []any, shape *Shape) any {
	elem := shape.Child("")
	result := make([]any, 0, len(code))
	free := slices.Clone(actual)
	for i, element := range code {
		if shape.Kind() == List || shape.Kind() == Unknown && len(code) == 1 && len(actual) == 1 {
			var counterpart any
			if i < len(actual) {
				counterpart = actual[i]
			}
			result = append(result, overlay(element, counterpart, elem, true))
			continue
		}
		agrees := func(other any) bool { return Equal(overlay(element, other, elem, true), other, elem) }
		switch match := slices.IndexFunc(free, agrees); {
		case match >= 0:
			result = append(result, free[match])
			free = slices.Delete(free, match, match+1)
		case !slices.ContainsFunc(result, agrees): // a set holds a repeated element once
			result = append(result, element)
		}
	}
	return result
}
