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
		entry := &stack.Ignores[i]
		entry.Source = r.Text(entry.Source)
		for j, gap := range entry.NotEvaluated {
			entry.NotEvaluated[j].Why = r.Text(gap.Why)
		}
	}
	// A moved block with a key withheld would move the object to a wrong address.
	stack.Moves = slices.DeleteFunc(stack.Moves, func(m report.Move) bool { return r.Address(m.From) != m.From || r.Address(m.To) != m.To })
	for _, changes := range stack.AllChanges() {
		r.changes(changes)
	}
	for _, messages := range [][]string{stack.Errors, stack.NotChecked, stack.Notes} {
		for i, message := range messages {
			messages[i] = r.Text(message)
		}
	}
	deep := r.deepKeys(stack)
	rewrite(reflect.ValueOf(stack), func(text string) string { return r.Address(deep(text)) })
}

// deepKeys returns a function that withholds, wherever the paths of drift are
// quoted, the secret keys that are spelled as attributes for want of a schema.
func (r *Redactor) deepKeys(stack *report.Stack) func(string) string {
	var paths, pairs []string
	for _, entry := range stack.Drift {
		paths = append(paths, entry.Path)
	}
	if stack.Noise != nil {
		for _, item := range stack.Noise.Items {
			paths = append(paths, item.Path)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Backward(slices.Compact(paths)) { // a path before its prefixes
		if safe := r.path(path); safe != path {
			pairs = append(pairs, path, safe)
		}
	}
	if pairs == nil {
		return func(text string) string { return text }
	}
	return strings.NewReplacer(pairs...).Replace
}

// path withholds the secrets after the first dot of a path.
func (r *Redactor) path(path string) string {
	path = r.Address(path) // first, as the dot may stand inside a secret key
	if name, rest, deep := strings.Cut(path, "."); deep {
		return name + "." + r.Text(rest)
	}
	return path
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
	if message = r.secrets.replace(message, report.Redacted); looksSecret(message) {
		message = secretText.ReplaceAllString(message, report.Redacted)
	}
	if !strings.Contains(message, "=") {
		return message
	}
	return quotedAssignment.ReplaceAllStringFunc(message, func(match string) string {
		parts := quotedAssignment.FindStringSubmatch(match)
		if name, assigned := parts[1]+parts[3], parts[2]+parts[4]; r.isSecretName(name) {
			at := strings.LastIndex(match, assigned)
			return match[:at] + report.Redacted + match[at+len(assigned):]
		}
		return match
	})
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
	if err != nil || r.Text(detail.Where) != detail.Where || r.namedSecret(path, []*report.Value{detail.Removed, detail.Added}) || r.anySecret(address, detail.Removed, detail.Added) {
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
// at its end, or on any map that they lie in. A list of blocks so named mostly
// describes a secret, and does not count.
func (r *Redactor) namedSecret(path addr.Path, sides []*report.Value) bool {
	names := []string{value.LastName(path)}
	for i := 1; i < len(path); i++ {
		name, named := path[i-1].Field()
		if _, inMap := path[i].Field(); named && inMap {
			names = append(names, name)
		}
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

// rewrite edits every string of a report. It goes by reflection so that no field
// added later can be missed.
func rewrite(v reflect.Value, edit func(string) string) {
	switch v.Kind() {
	case reflect.Pointer:
		rewrite(v.Elem(), edit)
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				rewrite(field, edit)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			rewrite(v.Index(i), edit)
		}
	case reflect.String:
		if text := edit(v.String()); text != v.String() {
			v.SetString(text)
		}
	default:
	}
}
