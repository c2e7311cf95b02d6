package rawjson

import (
	"bytes"
	"encoding/json"
	"iter"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// Shared forgets all once it knows this many values, and keeps no longer ones.
	sharedValues = 1 << 12
	sharedLength = 1 << 10
	// deepest is how far down Shared looks. Each level scans the text below it once more.
	deepest = 8
)

// Shared decodes JSON as encoding/json does with UseNumber. Where a name or a value
// is spelt as a recent one was, it returns that one, so no value may be changed.
// The zero value is ready, and a nil one shares nothing.
type Shared struct {
	// ScalarsOnly makes each object and list anew, so that those may be changed.
	ScalarsOnly bool

	values map[string]any
}

// Decode returns a value that shares nothing. It is several times faster than encoding/json.
func Decode(text []byte) any { return (*Shared)(nil).Decode(text) }

// Decode returns any one value.
func (s *Shared) Decode(text []byte) any {
	text = skipFiller(text)
	return s.value(text[:valueEnd(text)], 0)
}

// DecodeObject returns a new map of an object's members, and nil for any other text.
func (s *Shared) DecodeObject(text []byte) map[string]any {
	text = skipFiller(text)
	if len(text) == 0 || text[0] != '{' {
		return nil
	}
	return s.object(text, 0)
}

func (s *Shared) object(text []byte, depth int) map[string]any {
	type member struct{ name, value []byte }
	members := make([]member, 0, 32)
	for name, rest := nextString(text); name != nil; name, rest = nextString(rest) {
		rest = skipFiller(rest)
		end := valueEnd(rest)
		members, rest = append(members, member{name, rest[:end]}), rest[end:]
	}
	object := make(map[string]any, len(members))
	for _, m := range members {
		name, _ := s.value(m.name, depth).(string)
		object[name] = s.value(m.value, depth+1)
	}
	return object
}

func (s *Shared) value(text []byte, depth int) any {
	if s == nil || len(text) == 0 || len(text) > sharedLength || s.ScalarsOnly && (text[0] == '{' || text[0] == '[') {
		return s.decode(text, depth)
	}
	v, known := s.values[string(text)]
	if !known {
		v = s.decode(text, depth)
		if s.values == nil {
			s.values = map[string]any{}
		} else if len(s.values) == sharedValues {
			clear(s.values)
		}
		s.values[string(text)] = v
	}
	return v
}

func (s *Shared) decode(text []byte, depth int) (v any) {
	switch {
	case len(text) == 0 || text[0] == 'n':
		return nil
	case text[0] == 't' || text[0] == 'f':
		return text[0] == 't'
	case text[0] == '"':
		return unquote(text)
	case text[0] != '{' && text[0] != '[':
		return json.Number(text)
	case depth > deepest:
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		_ = decoder.Decode(&v) // it has been checked
		return v
	case text[0] == '{':
		return s.object(text, depth)
	}
	list := []any{}
	for element := range elements(text) {
		list = append(list, s.value(element, depth+1))
	}
	return list[:len(list):len(list)]
}

func unquote(quoted []byte) string {
	if utf8.Valid(quoted) {
		return string(Text(quoted))
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // it only replaces invalid UTF-8
	return string(text)
}

func elements(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := skipFiller(array[1:]); len(rest) > 0 && !isEnd(rest[0]); {
			end := valueEnd(rest)
			if !yield(rest[:end]) {
				return
			}
			rest = skipFiller(rest[end:])
		}
	}
}
