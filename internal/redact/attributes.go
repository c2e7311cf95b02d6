package redact

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Attributes withholds the secrets among an object's decoded attributes, each
// alone, so that all around them stays as it is. It changes the map.
func (r *Redactor) Attributes(object *state.Object, attributes map[string]any) {
	for _, mark := range value.Marks(object.Sensitive) {
		hideAt(attributes, mark)
	}
	r.hideMembers(object.Address.String(), attributes, r.shapeOf(object))
}

// hidden leaves a value that is not set as it is: there is nothing to keep.
func hidden(v any) any {
	if value.IsEmpty(v) {
		return v
	}
	return report.Redacted
}

// hideAt withholds the value at a path. A path that breaks off at a value of
// another kind marks that value, as it was meant for something in there.
func hideAt(v any, path addr.Path) any {
	if len(path) == 0 {
		if object, ok := v.(map[string]any); ok {
			for name, member := range object { // for the attributes themselves, which must stay an object
				object[name] = hidden(member)
			}
		}
		return hidden(v)
	}
	name, isField := path[0].Field()
	switch v := v.(type) {
	case map[string]any:
		if member, has := v[name]; has {
			v[name] = hideAt(member, path[1:])
		}
		if isField {
			return v
		}
	case []any:
		if index := path[0].Key.Index(); !isField && index < len(v) {
			v[index] = hideAt(v[index], path[1:])
		}
		if !isField || name == "value" {
			return v
		}
	}
	return hidden(v)
}

// hide returns a value without its secrets, and changes it on the way.
func (r *Redactor) hide(address string, v any, shape *value.Shape) any {
	if shape.Traits().Sensitive {
		return hidden(v)
	}
	switch v := v.(type) {
	case map[string]any:
		r.hideMembers(address, v, shape)
		r.hideKeys(v)
	case []any:
		for i := len(v) - 1; i >= 0; i-- { // each before its flag, which may be withheld too
			if r.byFlag(v, i) > 0 {
				v[i] = report.Redacted
			}
			v[i] = r.hide(address, v[i], shape.Child(""))
		}
	default:
		if r.holdsSecret(address, v) {
			return r.hideInDocument(address, v)
		}
	}
	return v
}

func (r *Redactor) hideMembers(address string, object map[string]any, shape *value.Shape) {
	// By name first: the label of a pair may itself be withheld below.
	var named []string
	for name := range object {
		if r.byName(object, name) > 0 {
			named = append(named, name)
		}
	}
	for _, name := range named {
		object[name] = report.Redacted
	}
	for name, member := range object {
		object[name] = r.hide(address, member, shape.Child(name))
	}
}

// hideKeys withholds the members whose keys hold a secret.
func (r *Redactor) hideKeys(object map[string]any) {
	var secret []string
	for name := range object {
		if r.isSecretKey(name) {
			secret = append(secret, name)
		}
	}
	slices.Sort(secret)
	for _, name := range secret {
		delete(object, name)
		object[r.Key(name)] = report.Redacted
	}
}

// hideInDocument keeps the rest of a JSON string, unless it is a secret as a whole.
func (r *Redactor) hideInDocument(address string, v any) any {
	document, ok := value.Document(v)
	if !ok || r.isWhole(address, textOf(v)) {
		return report.Redacted
	}
	before := value.Encode(document)
	if after := value.Encode(r.hide(address, document, nil)); after != before && !r.holdsWhole(textOf(v)) && !r.known().within(after) {
		return after
	}
	return report.Redacted
}

// holdsWhole reports whether a text holds a known secret that spans members,
// such as another document, which withholding leaves would only reformat.
func (r *Redactor) holdsWhole(text string) bool {
	for start, end, found := r.known().find(text, 0); found; start, end, found = r.known().find(text, start+1) {
		if strings.Contains(text[start:end], `"`) {
			return true
		}
	}
	return false
}

// isWhole reports whether a text is a secret itself, rather than holding one.
func (r *Redactor) isWhole(address, text string) bool {
	return r.mayBeSecret(address, text) || r.isLocal(address, text) || r.known().is(text)
}
