// Package value compares the JSON values that states and plans hold: maps,
// slices, strings, numbers, booleans and nil.
package value

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Decode reads one JSON value. Numbers keep every digit.
func Decode(text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var v any
	err := decoder.Decode(&v)
	return v, err
}

// Encode writes a value as compact JSON, with <, > and & left as they are.
func Encode(v any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return "null" // only NaN and the infinities fail, and JSON holds neither
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// Document returns the object or array that a string holds as JSON, as policy
// documents and container definitions do.
func Document(v any) (any, bool) {
	text, _ := v.(string)
	text = strings.TrimSpace(text)
	if text == "" || text[0] != '{' && text[0] != '[' || !json.Valid([]byte(text)) {
		return nil, false
	}
	document, err := Decode([]byte(text))
	return document, err == nil
}

// Get returns the value at a path, or nil where there is none.
func Get(v any, path addr.Path) any {
	for _, step := range path {
		if name, ok := step.Field(); ok {
			object, _ := v.(map[string]any)
			v = object[name]
			continue
		}
		list, _ := v.([]any)
		if step.Key.Index() >= len(list) {
			return nil
		}
		v = list[step.Key.Index()]
	}
	return v
}

// Text returns a string, number or boolean as text, and false for all else.
func Text(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case bool:
		return strconv.FormatBool(v), true
	default:
		return "", false
	}
}

// IsEmpty reports whether v is null, "", [] or {}, which providers use
// interchangeably for a value that is not set.
func IsEmpty(v any) bool {
	switch v := v.(type) {
	case string:
		return v == ""
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	default:
		return v == nil
	}
}

// IsZero reports whether v is empty, false or 0.
func IsZero(v any) bool {
	return IsEmpty(v) || v == false || v == json.Number("0") || v == float64(0)
}

// Leaves calls visit with each string, number and boolean in v, in a fixed
// order. The path spells every member as a map key, and is valid only during
// the call.
func Leaves(v any, visit func(path addr.Path, leaf any)) {
	leaves(v, make(addr.Path, 0, 8), visit)
}

func leaves(v any, path addr.Path, visit func(addr.Path, any)) {
	switch v := v.(type) {
	case nil:
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			leaves(v[name], append(path, addr.Step{Key: addr.StringKey(name)}), visit)
		}
	case []any:
		for i, element := range v {
			leaves(element, append(path, addr.Step{Key: addr.IntKey(i)}), visit)
		}
	default:
		visit(path, v)
	}
}

// MapLeaves returns a copy of v with each string, number and boolean replaced.
// inList is set for a leaf that is itself an element of a list.
func MapLeaves(v any, replace func(leaf any, inList bool) any) any {
	return mapLeaves(v, false, replace)
}

func mapLeaves(v any, inList bool, replace func(any, bool) any) any {
	switch v := v.(type) {
	case nil:
		return nil
	case map[string]any:
		object := make(map[string]any, len(v))
		for name, member := range v {
			object[name] = mapLeaves(member, false, replace)
		}
		return object
	case []any:
		list := make([]any, len(v))
		for i, element := range v {
			list[i] = mapLeaves(element, true, replace)
		}
		return list
	}
	return replace(v, inList)
}

// LastName returns the last attribute name or map key of a path.
func LastName(path addr.Path) string {
	for _, step := range slices.Backward(path) {
		if name, ok := step.Field(); ok {
			return name
		}
	}
	return ""
}
