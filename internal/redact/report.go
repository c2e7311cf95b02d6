package redact

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Stack withholds every secret in a report. It is the last step before any
// format or jq expression.
func (r *Redactor) Stack(stack *report.Stack) {
	for i := range stack.Drift {
		r.drift(&stack.Drift[i])
	}
	r.events(stack)
	for i := range stack.Ignores {
		entry := &stack.Ignores[i]
		entry.Source = r.Text(entry.Source)
		entry.Instead = slices.DeleteFunc(entry.Instead, func(code string) bool { return r.Address(code) != code })
		for j, gap := range entry.NotEvaluated {
			entry.NotEvaluated[j].Why = r.Text(gap.Why)
		}
	}
	// A moved block with a key withheld would move the object to a wrong address.
	stack.Moves = slices.DeleteFunc(stack.Moves, func(m report.Move) bool { return r.Address(m.From) != m.From || r.Address(m.To) != m.To })
	for _, changes := range stack.AllChanges() {
		r.changes(changes)
	}
	if note := r.Guesses(); note != "" {
		stack.Notes = append(stack.Notes, note)
	}
	for _, messages := range [][]string{stack.Errors, stack.NotChecked, stack.Notes} {
		for i, message := range messages {
			messages[i] = r.Text(message)
		}
	}
	withhold := r.Places(stack)
	for i := range stack.Findings {
		dropUnsafeFix(&stack.Findings[i], withhold)
	}
	rewrite(reflect.ValueOf(stack), withhold)
}

// Places returns the function that withholds the secret keys in a report's addresses
// and paths. The history and accept blocks ask it how a place will be printed, so it
// numbers the keys of the findings first.
func (r *Redactor) Places(stack *report.Stack) func(string) string {
	deep := r.deepKeys(stack)
	for _, finding := range stack.Findings {
		r.Address(finding.Address)
	}
	return func(text string) string { return r.Address(deep(text)) }
}

// WithholdsDrift reports whether the values of an entry will be withheld.
func (r *Redactor) WithholdsDrift(entry report.Drift) bool {
	path, _ := addr.ParsePath(entry.Path) // "" is the whole object
	sides := []*report.Value{entry.Recorded, entry.Actual, entry.Code}
	return entry.Sensitive || r.namedSecret(path, sides) || r.anySecret(entry.Address, sides...)
}

// dropUnsafeFix drops code and commands that hold a secret key: pasted with a
// placeholder, they would act on another address.
func dropUnsafeFix(finding *report.Finding, withhold func(string) string) {
	if withhold(finding.Fix) == finding.Fix {
		return
	}
	finding.Fix = "The exact fix is not shown, as a key in it holds a secret."
	if rule := report.FindRule(finding.Rule); rule != nil {
		finding.Fix = rule.Fix + " " + finding.Fix
	}
}

// deepKeys returns a function that withholds, wherever the paths of drift are
// quoted, the secret keys that are spelled as attributes for want of a schema.
func (r *Redactor) deepKeys(stack *report.Stack) func(string) string {
	var paths, pairs []string
	for _, entry := range stack.Drift {
		paths = append(paths, entry.Path)
	}
	for _, entry := range stack.Pending {
		for _, cause := range entry.Causes() {
			paths = append(paths, cause.Paths...)
		}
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
		return name + "." + r.Key(rest)
	}
	return path
}

// DropValues takes all attribute values out of a report, leaving their paths.
func DropValues(stack *report.Stack) {
	for i := range stack.Drift {
		entry := &stack.Drift[i]
		entry.Recorded, entry.Actual, entry.Code, entry.Details = nil, nil, nil, nil
		entry.ID = ""
	}
	for _, changes := range stack.AllChanges() {
		dropChangedValues(changes)
	}
}

func (r *Redactor) drift(entry *report.Drift) {
	r.withhold(entry.Address, entry.Path, &entry.Sensitive, &entry.Details, entry.Recorded, entry.Actual, entry.Code)
	if entry.ID != "" && r.holdsSecret(entry.Address, entry.ID) {
		entry.ID = report.Redacted
	}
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

// harmless reports whether a detail can be shown beside the secrets of the
// documents that it compares.
func (r *Redactor) harmless(address string, detail report.Detail, documents []*report.Value) bool {
	path, err := addr.ParsePath("document." + detail.Where)
	if strings.HasPrefix(detail.Where, "[") {
		path, err = addr.ParsePath("document" + detail.Where)
	}
	sides := []*report.Value{detail.Removed, detail.Added}
	if err != nil || r.Text(detail.Where) != detail.Where || r.namedSecret(path, sides) || r.anySecret(address, sides...) {
		return false
	}
	// A label or a flag beside the detail may be what makes it a secret.
	shown := map[string]bool{}
	for _, side := range sides {
		if side != nil {
			for text := range texts(side.JSON) {
				shown[text] = true
			}
		}
	}
	return !slices.ContainsFunc(documents, func(side *report.Value) bool {
		if side == nil {
			return false
		}
		found := r.isWhole(address, textOf(side.JSON))
		r.eachNamed(side.JSON, func(secret any, _ certainty) {
			for text := range texts(secret) {
				found = found || shown[text]
			}
		})
		return found
	})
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
			return r.byName(map[string]any{name: side.JSON}, name) > 0
		})
	})
}

func (r *Redactor) anySecret(address string, sides ...*report.Value) bool {
	return slices.ContainsFunc(sides, func(side *report.Value) bool { return side != nil && r.holdsSecret(address, side.JSON) })
}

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
