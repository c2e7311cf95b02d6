package value

import (
	"maps"
	"math"
	"slices"
	"strconv"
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
	if shape.Kind() == List || shape.Kind() == Unknown && len(code) == 1 && len(actual) == 1 {
		for i, element := range code {
			var counterpart any
			if i < len(actual) {
				counterpart = actual[i]
			}
			result = append(result, overlay(element, counterpart, elem, true))
		}
		return result
	}
	free, taken := newPool(actual), newPool(nil)
	for _, element := range code {
		agrees := func(other any) bool { return Equal(overlay(element, other, elem, true), other, elem) }
		leaves := askedLeaves(nil, element, elem)
		match := free.find(leaves, agrees)
		switch {
		case match != nil:
			element, match.gone = match.value, true
		case taken.find(leaves, agrees) != nil: // a set holds a repeated element once
			continue
		}
		result = append(result, element)
		taken.add(element)
	}
	return result
}

// pool finds the elements of a set by their leaves, so that not all pairs are compared.
// Under "" it has them all.
type pool map[string][]*pooled

type pooled struct {
	value any
	gone  bool
}

func newPool(elements []any) pool {
	p := pool{}
	for _, element := range elements {
		p.add(element)
	}
	return p
}

func (p pool) add(element any) {
	entry := &pooled{value: element}
	keys := askedLeaves([]string{""}, element, nil)
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		p[key] = append(p[key], entry)
	}
}

// find returns the first element that agrees, or nil. One that does has all the given leaves.
func (p pool) find(leaves []string, agrees func(any) bool) *pooled {
	rarest := ""
	for _, key := range leaves {
		if len(p[key]) < len(p[rarest]) {
			rarest = key
		}
	}
	for len(p[rarest]) > 0 && p[rarest][0].gone {
		p[rarest] = p[rarest][1:]
	}
	for _, entry := range p[rarest] {
		if !entry.gone && agrees(entry.value) {
			return entry
		}
	}
	return nil
}

// askedLeaves appends a key for each leaf that [Overlay] keeps. Leaves that it takes for equal have the same one.
func askedLeaves(keys []string, v any, shape *Shape) []string {
	switch v := v.(type) {
	case map[string]any:
		for name, member := range v {
			if !shape.Child(name).Traits().WriteOnly {
				keys = askedLeaves(keys, member, shape.Child(name))
			}
		}
	case []any:
		if shape.Kind() != Object { // a single block is a list in the code
			shape = shape.Child("")
		}
		for _, element := range v {
			keys = askedLeaves(keys, element, shape)
		}
	default:
		key := LeafKey(v)
		if number, err := strconv.ParseFloat(key, 64); err == nil {
			key = strconv.FormatFloat(math.Abs(number), 'g', -1, 64) // -0.0 equals 0
		}
		keys = append(keys, key)
	}
	return keys
}
