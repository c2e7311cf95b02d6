package redact

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/tfstrata/tfstrata/internal/rawjson"
	"github.com/tfstrata/tfstrata/internal/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// suspects decodes just those attributes of an object that there may be a secret
// to learn from. They are few, and decoding is most of the cost of a large state.
// It must pass over nothing that [Redactor.learnFrom] would find.
func (r *Redactor) suspects(object *state.Object, shape *value.Shape) (attributes map[string]any) {
	for name, raw := range rawjson.Members(object.Attributes) {
		if rawjson.StartsEmpty(raw) {
			continue
		}
		if isPairValue(name) { // its label is another attribute
			decoded, _ := value.Decode(object.Attributes) // the state reader has checked it
			attributes, _ = decoded.(map[string]any)
			return attributes
		}
		if r.isSuspectAttribute(object, shape, name, raw) {
			if attributes == nil {
				attributes = map[string]any{}
			}
			attributes[string(name)], _ = value.Decode(raw)
		}
	}
	return attributes
}

// suspectsAndCopies returns an object of just those attributes that a [locator]
// may find something in, or nil. Decoding the rest would be most of an audit.
func (r *Redactor) suspectsAndCopies(object *state.Object, address string, shape *value.Shape) []byte {
	names := map[string]bool{}
	for name, raw := range rawjson.Members(object.Attributes) {
		switch {
		case rawjson.StartsEmpty(raw):
		case isPairValue(name): // its label is another attribute
			return object.Attributes
		case r.isSuspectAttribute(object, shape, name, raw) || r.mayQuoteSecret(address, raw):
			names[string(name)] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	return rawjson.Pick(object.Attributes, func(name string) bool { return names[name] })
}

// mayQuoteSecret reports whether any key or string in a value may hold a secret.
func (r *Redactor) mayQuoteSecret(address string, raw []byte) bool {
	for quoted, named := range rawjson.Strings(raw) {
		if text := string(rawjson.Text(quoted)); named != nil && r.Text(text) != text || named == nil && r.isSecretString(address, text) {
			return true
		}
	}
	return !utf8.Valid(raw) // decoding changes such text
}

func (r *Redactor) isSuspectAttribute(object *state.Object, shape *value.Shape, name, raw []byte) bool {
	return isMarked(object.Sensitive, name) || shape != nil && mayBeDeclared(shape.Child(string(name)), raw) || r.isSuspectName(name) || r.isSuspect(raw)
}

func isMarked(marks []addr.Path, name []byte) bool {
	return slices.ContainsFunc(marks, func(mark addr.Path) bool {
		if len(mark) == 0 {
			return true
		}
		field, _ := mark[0].Field()
		return field == string(name)
	})
}

func mayBeDeclared(shape *value.Shape, raw []byte) bool {
	return shape.Traits().Sensitive || raw[0] == '{' || raw[0] == '['
}

func isPairValue(name []byte) bool { return string(name) == "value" || string(name) == "Value" }

func (r *Redactor) isSuspectName(name []byte) bool {
	if is, known := r.names[string(name)]; known { // which copies no name
		return is
	}
	return r.isSecretName(string(name))
}

// isSuspect reports whether a value has a member with a telling name, at any
// depth and inside JSON strings too.
func (r *Redactor) isSuspect(raw []byte) bool {
	for quoted, named := range rawjson.Strings(raw) {
		if named != nil {
			if name := rawjson.Text(quoted); !rawjson.StartsEmpty(named) && (isPairValue(name) || r.isSuspectName(name)) {
				return true
			}
		} else if bytes.IndexByte(quoted, '\\') >= 0 { // a document's own quotes are escaped
			if text := bytes.TrimSpace(rawjson.Text(quoted)); len(text) > 0 && (text[0] == '{' || text[0] == '[') && r.isSuspect(text) {
				return true
			}
		}
	}
	return false
}
