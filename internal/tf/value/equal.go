package value

import (
	"math/big"
	"strings"
)

// Equal reports whether two values mean the same: null equals empty, sets have
// no order, and JSON in a string has no layout.
func Equal(a, b any, shape *Shape) bool { return Canonical(a, shape) == Canonical(b, shape) }

// Canonical returns text that is the same for just those values that are [Equal].
// The history stores digests of it, so it must not change.
func Canonical(v any, shape *Shape) string { return string(new(speller).spell(nil, v, shape)) }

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
	was, is := new(speller).each(before, elem), new(speller).each(after, elem)
	return without(before, was, is), without(after, is, was)
}

// without returns the elements of a list that others lacks. texts and others are canonical.
func without(list []any, texts, others []string) (rest []any) {
	count := make(map[string]int, len(others))
	for _, text := range others {
		count[text]++
	}
	for i, element := range list {
		if count[texts[i]] > 0 {
			count[texts[i]]--
		} else {
			rest = append(rest, element)
		}
	}
	return rest
}
