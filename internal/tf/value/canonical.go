package value

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
)

// speller writes [Canonical] texts.
type speller struct {
	// Where these are set, a list is written as a number that stands for its text, and is
	// looked into only once. Values can then be compared at every depth in linear time.
	numbers map[string]int
	lists   map[shapedList]int
}

// shapedList identifies a list that is not empty by its place in memory.
type shapedList struct {
	first  *any
	length int
	shape  *Shape
}

// spell appends the text of a value to b.
func (s *speller) spell(b []byte, v any, shape *Shape) []byte {
	if shape.Kind() != document && IsEmpty(v) {
		return b
	}
	switch v := v.(type) {
	case map[string]any:
		return s.object(b, v, shape)
	case []any:
		if s.lists != nil && len(v) > 0 {
			return strconv.AppendInt(append(b, '#'), int64(s.number(v, shape)), 10)
		}
		return s.list(b, v, shape)
	case string:
		if inner, ok := Document(v); ok {
			return s.spell(append(b, "json"...), inner, documentShape)
		}
		return strconv.AppendQuote(b, v)
	case json.Number:
		return append(b, canonicalNumber(v.String())...)
	default:
		text, _ := Text(v)
		return append(b, text...)
	}
}

func (s *speller) object(b []byte, object map[string]any, shape *Shape) []byte {
	start := len(b)
	b = append(b, '{')
	for _, name := range slices.Sorted(maps.Keys(object)) {
		nameAt := len(b)
		b = append(strconv.AppendQuote(b, name), ':')
		valueAt := len(b)
		b = s.spell(b, object[name], shape.Child(name))
		// A tag with an empty value is still a tag.
		if len(b) > valueAt || shape.Kind() == Map && object[name] != nil {
			b = append(b, ',')
		} else {
			b = b[:nameAt]
		}
	}
	if len(b) == start+1 && shape.Kind() != document {
		return b[:start]
	}
	return append(b, '}')
}

// list writes the elements where they belong, and moves them only if they have to be sorted.
func (s *speller) list(b []byte, list []any, shape *Shape) []byte {
	type span struct{ from, to int }
	b = append(b, '[')
	start, spans := len(b), make([]span, len(list))
	for i, element := range list {
		if i > 0 {
			b = append(b, ',')
		}
		spans[i].from = len(b) - start
		b = s.spell(b, element, shape.Child(""))
		spans[i].to = len(b) - start
	}
	written := b[start:]
	byText := func(x, y span) int { return bytes.Compare(written[x.from:x.to], written[y.from:y.to]) }
	if kind := shape.Kind(); (kind == Set || kind == Unknown) && !slices.IsSortedFunc(spans, byText) {
		written, b = bytes.Clone(written), b[:start]
		slices.SortFunc(spans, byText)
		for i, element := range spans {
			if i > 0 {
				b = append(b, ',')
			}
			b = append(b, written[element.from:element.to]...)
		}
	}
	return append(b, ']')
}

func (s *speller) number(list []any, shape *Shape) int {
	key := shapedList{&list[0], len(list), shape}
	if s.lists[key] == 0 {
		text := string(s.list(nil, list, shape))
		if s.numbers[text] == 0 {
			s.numbers[text] = len(s.numbers) + 1
		}
		s.lists[key] = s.numbers[text]
	}
	return s.lists[key]
}

// each returns the text of each element of a list.
func (s *speller) each(list []any, elem *Shape) []string {
	texts := make([]string, len(list))
	for i, element := range list {
		texts[i] = string(s.spell(nil, element, elem))
	}
	return texts
}
