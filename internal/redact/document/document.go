// Package document reads the documents that strings hold: JSON, YAML, XML, env
// files, scripts, connection strings and URLs, encoded or not. Each comes out as
// a JSON value whose keys are the document's names, so that one reader can judge
// them all.
package document

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// Words is a command line, or other text whose parts have no names.
type Words []any

// deepest is how many documents may lie one inside another.
const deepest = 12

// Within yields each document in a text, and in the strings of those in turn.
// One is a JSON value or [Words]. What was decoded is a string.
func Within(text string) iter.Seq[any] {
	return func(yield func(any) bool) {
		if !IsBare(text) {
			(&search{seen: map[string]bool{}, yield: yield}).inText(text, 0)
		}
	}
}

// punctuation is what every document has some of, unless it is in base64.
var punctuation = [256]bool{' ': true, '\t': true, '\n': true, '=': true, '@': true, '<': true, '%': true, '"': true, '\'': true}

// IsBare reports, quickly, whether a text is a single word that hides nothing.
func IsBare[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if punctuation[text[i]] {
			return false
		}
	}
	return !HasEncoded(text)
}

type search struct {
	// seen keeps a part that several readings share from being read again.
	seen  map[string]bool
	yield func(any) bool
}

func (s *search) inText(text string, depth int) (more bool) {
	if depth == deepest || s.seen[text] || IsBare(text) {
		return true
	}
	s.seen[text] = true
	for _, document := range read(text) {
		if !s.yield(document) || !s.inValue(document, depth+1) {
			return false
		}
	}
	return true
}

func (s *search) inValue(v any, depth int) (more bool) {
	var parts []any
	switch v := v.(type) {
	case string:
		return s.inText(v, depth)
	case Words:
		parts = v
	case []any:
		parts = v
	case map[string]any:
		parts = slices.Collect(maps.Values(v))
	}
	return !slices.ContainsFunc(parts, func(part any) bool { return !s.inValue(part, depth) })
}

// read returns the one document of a text in a strict language, or else all that
// the lenient readers make of it.
func read(text string) []any {
	if document, ok := value.Document(text); ok {
		return []any{document}
	}
	markup, isXML := readXML(text)
	if isXML {
		return markup
	}
	if documents, ok := readYAML(text); ok {
		return documents
	}
	return slices.Concat(markup, readScript(text), readURL(text), decoded(text))
}

// members builds the objects of a language that lets a name repeat. A repeated
// one starts the next object, which keeps each name-and-value pair together.
type members []map[string]any

func (m *members) add(name string, member any) {
	if len(*m) == 0 {
		*m = append(*m, map[string]any{})
	}
	if _, repeated := (*m)[len(*m)-1][name]; repeated {
		*m = append(*m, map[string]any{})
	}
	(*m)[len(*m)-1][name] = member
}

// value returns nil, the only object, or a list of them.
func (m members) value() any {
	if len(m) == 1 {
		return m[0]
	}
	if objects := m.list(); objects != nil {
		return objects
	}
	return nil
}

func (m members) list() (objects []any) {
	for _, object := range m {
		objects = append(objects, object)
	}
	return objects
}

// scalar tells a switch from text.
func scalar(text string) any {
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return strings.EqualFold(text, "true")
	}
	return text
}
