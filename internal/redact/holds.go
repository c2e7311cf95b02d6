package redact

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/redact/document"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// holdsSecret reports whether a known or likely secret is anywhere in a value of
// the object at an address.
func (r *Redactor) holdsSecret(address string, v any) bool {
	return r.holds(address, v, r.isSecretString)
}

// holds is [Redactor.holdsSecret] with a test for strings.
func (r *Redactor) holds(address string, v any, isSecret func(address, text string) bool) bool {
	switch v := v.(type) {
	case nil, bool:
	case map[string]any:
		for name, member := range v {
			if r.byName(v, name) > 0 || isSecret("", name) || r.holds(address, member, isSecret) {
				return true
			}
		}
	case []any:
		for i, element := range v {
			if r.byFlag(v, i) > 0 || r.holds(address, element, isSecret) {
				return true
			}
		}
	case document.Words:
		found := false
		r.walkNamed(v, func(any, certainty) { found = true }, nil)
		return found || slices.ContainsFunc(v, func(word any) bool { return isSecret("", textOf(word)) })
	case string:
		return isSecret(address, v)
	default:
		return r.known().is(textOf(v)) || len(textOf(v)) >= shortest && r.isLocal(address, textOf(v))
	}
	return false
}

func (r *Redactor) isSecretString(address, text string) bool {
	if r.mayBeSecret(address, text) || r.showsSecret(address, text) {
		return true
	}
	for inner := range document.Within(text) {
		if r.holds(address, inner, r.showsSecret) {
			return true
		}
	}
	return false
}

// showsSecret looks at a text as it stands.
func (r *Redactor) showsSecret(address, text string) bool {
	return r.isLocal(address, text) || r.known().within(text) || looksSecret(text)
}

// Encloses reports whether a path leads into something that is secret by its name
// or its schema, which the value at its end no longer shows.
func (r *Redactor) Encloses(object *state.Object, attributes map[string]any, path addr.Path) bool {
	if r.shapeOf(object).At(path).Traits().Sensitive {
		return true
	}
	var holder any = attributes
	for i, step := range path {
		name, isField := step.Field()
		switch parent := holder.(type) {
		case map[string]any:
			if isField && r.byName(parent, name) > 0 {
				return true
			}
		case []any:
			if index := step.Key.Index(); !isField && index < len(parent) && r.byFlag(parent, index) > 0 {
				return true
			}
		}
		holder = value.Get(holder, path[i:i+1])
	}
	return false
}

// Withholds reports whether the value of an object's attribute must not be
// printed, for those who would quote it in a message.
func (r *Redactor) Withholds(address string, attributes map[string]any, name string) bool {
	return r.byName(attributes, name) > 0 || r.holdsSecret(address, attributes[name])
}
