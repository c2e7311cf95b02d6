package redact

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Stack withholds every secret in a report. It is the one step between
// analysis and any format, jq expression or notification.
func (r *Redactor) Stack(stack *report.Stack) {
	for i := range stack.Drift {
		r.drift(&stack.Drift[i])
	}
	for i := range stack.Ignores {
		stack.Ignores[i].Source = r.Text(stack.Ignores[i].Source)
	}
	for _, changes := range stack.AllChanges() {
		r.changes(changes)
	}
	for _, messages := range [][]string{stack.Errors, stack.NotChecked, stack.Notes} {
		for i, message := range messages {
			messages[i] = r.Text(message)
		}
	}
	if len(r.secrets.texts) > 0 {
		r.keysIn(reflect.ValueOf(stack))
	}
}

// DropValues takes all attribute values out of a report, leaving their paths.
func DropValues(stack *report.Stack) {
	for i := range stack.Drift {
		entry := &stack.Drift[i]
		entry.Recorded, entry.Actual, entry.Code, entry.Details = nil, nil, nil, nil
	}
	for _, changes := range stack.AllChanges() {
		dropChangedValues(changes)
	}
}

// Text withholds the secrets in a message, and keeps the rest.
func (r *Redactor) Text(message string) string {
	return secretText.ReplaceAllString(r.secrets.replace(message, report.Redacted), report.Redacted)
}

func (r *Redactor) drift(entry *report.Drift) {
	r.withhold(entry.Address, entry.Path, &entry.Sensitive, &entry.Details, entry.Recorded, entry.Actual, entry.Code)
	if mask := entry.MaskedBy; mask != nil {
		mask.Source = r.Text(mask.Source)
	}
}

// withhold withholds all sides of a change if any is secret: where the recorded
// value holds an old password, the actual one holds a new one that nothing marks.
func (r *Redactor) withhold(address, at string, sensitive *bool, details *[]report.Detail, sides ...*report.Value) {
	path, _ := addr.ParsePath(at) // "" is the whole object
	whole := *sensitive || r.namedSecret(path, sides)
	if !whole && !r.anySecret(address, sides...) {
		return
	}
	*sensitive = true
	// Changes at named places of a JSON document can be shown beside a secret
	// that did not change. Lines and elements cannot: nothing says what they are.
	if whole || slices.ContainsFunc(*details, func(d report.Detail) bool { return !r.harmless(address, d, sides) }) {
		*details = nil
	}
	for _, side := range sides {
		if side != nil && side.JSON != nil {
			side.JSON = report.Redacted
		}
	}
}

func (r *Redactor) harmless(address string, detail report.Detail, documents []*report.Value) bool {
	path, err := addr.ParsePath("document." + detail.Where)
	if strings.HasPrefix(detail.Where, "[") {
		path, err = addr.ParsePath("document" + detail.Where)
	}
	if err != nil || r.namedSecret(path, []*report.Value{detail.Removed, detail.Added}) || r.anySecret(address, detail.Removed, detail.Added) {
		return false
	}
	return !slices.ContainsFunc(documents, func(side *report.Value) bool {
		if side == nil {
			return false
		}
		document, _ := value.Document(side.JSON)
		parent, _ := value.Get(document, path[1:len(path)-1]).(map[string]any)
		return r.isSecretPair(parent) || r.secrets.texts[strings.TrimSpace(textOf(side.JSON))]
	})
}

func textOf(v any) string {
	text, _ := value.Text(v)
	return text
}

// namedSecret reports whether the path to some values has a secret-like name:
// at its end, or on the map that they are keys of.
func (r *Redactor) namedSecret(path addr.Path, sides []*report.Value) bool {
	names := []string{value.LastName(path)}
	if n := len(path); n > 1 && path[n-1].Key.Kind() == addr.ForEachKey {
		names = append(names, value.LastName(path[:n-1]))
	}
	return slices.ContainsFunc(sides, func(side *report.Value) bool {
		return side != nil && slices.ContainsFunc(names, func(name string) bool {
			return r.holdsSecretByName(map[string]any{name: side.JSON}, name)
		})
	})
}

func (r *Redactor) anySecret(address string, sides ...*report.Value) bool {
	return slices.ContainsFunc(sides, func(side *report.Value) bool { return side != nil && r.holdsSecret(address, side.JSON) })
}

// holdsSecret reports whether a known or likely secret is anywhere in a value.
func (r *Redactor) holdsSecret(address string, v any) bool {
	switch v := v.(type) {
	case map[string]any:
		for name, member := range v {
			if r.secrets.within(name) || r.holdsSecretByName(v, name) || r.holdsSecret(address, member) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(v, func(element any) bool { return r.holdsSecret(address, element) })
	case string:
		return r.isSecretString(address, v)
	default:
		return r.secrets.texts[textOf(v)]
	}
}

func (r *Redactor) isSecretString(address, text string) bool {
	if r.short[address][text] || r.secrets.within(text) || looksSecret(text) {
		return true
	}
	if document, ok := value.Document(text); ok {
		return r.holdsSecret(address, document)
	}
	if plain, ok := unpack(text); ok {
		return r.isSecretString(address, plain)
	}
	return len(r.assigned(text)) > 0
}

var quotedKey = regexp.MustCompile(`\["(?:[^"\\]|\\.)*"\]`)

// keysIn withholds the secrets that stand as keys of addresses and paths, in
// every string of a report. It goes by reflection so that no field added later
// can be missed.
func (r *Redactor) keysIn(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		r.keysIn(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				r.keysIn(v.Field(i))
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			r.keysIn(v.Index(i))
		}
	case reflect.String:
		if text := r.Address(v.String()); text != v.String() {
			v.SetString(text)
		}
	default:
	}
}
