package value

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Equal reports whether two values mean the same: null equals empty, sets have
// no order, and JSON in a string has no layout.
func Equal(a, b any, shape *Shape) bool {
	return Canonical(a, shape) == Canonical(b, shape)
}

// Canonical returns text that is the same for just those values that are [Equal].
func Canonical(v any, shape *Shape) string {
	if shape.Kind() != document && IsEmpty(v) {
		return ""
	}
	switch v := v.(type) {
	case map[string]any:
		return canonicalObject(v, shape)
	case []any:
		parts := make([]string, len(v))
		for i, element := range v {
			parts[i] = Canonical(element, shape.Child(""))
		}
		if kind := shape.Kind(); kind == Set || kind == Unknown {
			slices.Sort(parts)
		}
		return "[" + strings.Join(parts, ",") + "]"
	case string:
		if inner, ok := Document(v); ok {
			return "json" + Canonical(inner, documentShape)
		}
		return strconv.Quote(v)
	case json.Number:
		return canonicalNumber(v.String())
	default:
		text, _ := Text(v)
		return text
	}
}

// LeafKey returns text that is the same for a number and its string, and for JSON
// strings that differ only in layout. It is "" for null, lists and objects.
func LeafKey(leaf any) string {
	if _, ok := Document(leaf); ok {
		return Canonical(leaf, nil)
	}
	text, _ := Text(leaf)
	return text
}

var documentShape = &Shape{kind: document}

func canonicalObject(object map[string]any, shape *Shape) string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(object)) {
		text := Canonical(object[name], shape.Child(name))
		// A tag with an empty value is still a tag.
		if text != "" || shape.Kind() == Map && object[name] != nil {
			b.WriteString(strconv.Quote(name) + ":" + text + ",")
		}
	}
	if b.Len() == 0 && shape.Kind() != document {
		return ""
	}
	return "{" + b.String() + "}"
}

// canonicalNumber makes 1, 1.0 and 1e0 alike.
func canonicalNumber(text string) string {
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if !strings.ContainsAny(text, ".eE") || len(exponent) > 4 { // 1e999999999 would fill the memory
		return text
	}
	if n, ok := new(big.Rat).SetString(text); ok {
		return n.RatString()
	}
	return text
}

// Elements compares two collections regardless of order, and returns the
// elements that only the first and only the second holds.
func Elements(before, after []any, elem *Shape) (removed, added []any) {
	return without(before, after, elem), without(after, before, elem)
}

func without(list, others []any, elem *Shape) []any {
	count := make(map[string]int, len(others))
	for _, element := range others {
		count[Canonical(element, elem)]++
	}
	var rest []any
	for _, element := range list {
		if key := Canonical(element, elem); count[key] > 0 {
			count[key]--
		} else {
			rest = append(rest, element)
		}
	}
	return rest
}
