package redact

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/tfstrata/tfstrata/internal/redact/document"
	"github.com/tfstrata/tfstrata/internal/sys/rawjson"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// suspects decodes just those attributes of an object that there may be a secret
// to learn from. They are few, and decoding is most of the cost of a large state.
// It must pass over nothing that [learner.from] would find.
func (r *Redactor) suspects(object *state.Object, shape *value.Shape) (attributes map[string]any) {
	for name, raw := range rawjson.Members(object.Attributes) {
		if rawjson.StartsEmpty(raw) {
			continue
		}
		if r.takesAnother(name, raw) {
			attributes, _ = rawjson.Decode(object.Attributes).(map[string]any) // the state reader has checked it
			return attributes
		}
		if r.isSuspectAttribute(object, shape, name, raw) {
			if attributes == nil {
				attributes = map[string]any{}
			}
			attributes[string(name)] = rawjson.Decode(raw)
		}
	}
	return attributes
}

// suspectsAndCopies returns an object of just those attributes that a [locator]
// may find something in, or nil. Decoding the rest would be most of an audit.
func (r *Redactor) suspectsAndCopies(object *state.Object, shape *value.Shape, plain plainKeys) []byte {
	names, address := map[string]bool{}, object.Address.String()
	for name, raw := range rawjson.Members(object.Attributes) {
		switch {
		case rawjson.StartsEmpty(raw):
		case r.takesAnother(name, raw):
			return object.Attributes
		case r.isSuspectAttribute(object, shape, name, raw) || r.mayQuoteSecret(address, raw, plain):
			names[string(name)] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	return rawjson.Pick(object.Attributes, func(name string) bool { return names[name] })
}

// plainKeys holds keys that are no secret, as every object of a type has much the
// same. It is valid only while nothing is learnt.
type plainKeys map[string]bool

const mostPlainKeys = 1 << 14

// mayQuoteSecret reports whether any key or string in a value may hold a secret.
func (r *Redactor) mayQuoteSecret(address string, raw []byte, plain plainKeys) bool {
	for quoted, named := range rawjson.Strings(raw) {
		switch text := rawjson.Text(quoted); {
		case named == nil && r.isSecretString(address, string(text)):
			return true
		case named == nil || plain[string(text)]:
		case r.isSecretKey(string(text)):
			return true
		case len(plain) < mostPlainKeys:
			plain[string(text)] = true
		}
	}
	return !utf8.Valid(raw) // decoding changes such text
}

func (r *Redactor) isSuspectAttribute(object *state.Object, shape *value.Shape, name, raw []byte) bool {
	return isMarked(object.Sensitive, name) || mayBeDeclared(shape.Child(string(name)), raw) || r.namingOf(name).sure > 0 || r.isSuspect(raw)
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
	return shape.Traits().Sensitive || shape != nil && (raw[0] == '{' || raw[0] == '[')
}

// takesAnother reports whether a member can be a secret, or make one, only
// together with another.
func (r *Redactor) takesAnother(name, raw []byte) bool {
	return r.namingOf(name).value || string(name) == "kind" && bytes.HasPrefix(raw, []byte(`"Secret"`))
}

func (r *Redactor) namingOf(name []byte) naming {
	if n, known := r.names[string(name)]; known { // which copies no name
		return n
	}
	return r.naming(string(name))
}

// isSuspect reports whether a value has, at any depth, a member with a telling
// name, a flag, or a string that may hold a document with one.
func (r *Redactor) isSuspect(raw []byte) bool {
	for quoted, member := range rawjson.Strings(raw) {
		text := rawjson.Text(quoted)
		switch {
		case member != nil:
			if !rawjson.StartsEmpty(member) && (r.namingOf(text).sure > 0 || r.takesAnother(text, member)) {
				return true
			}
		case len(text) > 0 && text[0] == '-', !document.IsBare(text) && mayName(string(text)):
			return true
		}
	}
	return false
}
