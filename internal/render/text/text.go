// Package text words the parts of a report that several formats show alike.
package text

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/value"
)

// Visible spells out control and formatting characters, so that users' text
// cannot move the cursor, start a line or reverse what follows it.
func Visible(s string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) }
	if !strings.ContainsFunc(s, hidden) {
		return strings.ToValidUTF8(s, "\uFFFD")
	}
	var b strings.Builder
	for _, r := range s {
		if hidden(r) {
			quoted := strconv.QuoteRuneToASCII(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Value writes a value on one line, without the attributes that are not set.
func Value(v *report.Value) string {
	switch {
	case v == nil || v.JSON == nil:
		return "(none)"
	case v.JSON == report.Redacted:
		return report.Redacted
	default:
		return compact(v.JSON)
	}
}

func compact(v any) string {
	var parts []string
	switch v := v.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if !value.IsEmpty(v[name]) {
				parts = append(parts, name+"="+compact(v[name]))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, element := range v {
			parts = append(parts, compact(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	if document, ok := value.Document(v); ok {
		return compact(document)
	}
	return value.Encode(v)
}

// Detail writes one piece of a change.
func Detail(d report.Detail) string {
	where := ""
	if d.Where != "" {
		where = d.Where + ": "
	}
	switch {
	case d.Removed == nil:
		return "+ " + where + Value(d.Added)
	case d.Added == nil:
		return "- " + where + Value(d.Removed)
	default:
		return "~ " + where + Value(d.Removed) + " → " + Value(d.Added)
	}
}

// Change writes both sides of an entry, or as much as the report may say of them.
func Change(entry report.Drift) string {
	switch {
	case entry.Path == "":
		return "the object is gone"
	case entry.Sensitive:
		return "changed " + report.Redacted
	case entry.Recorded == nil && entry.Actual == nil:
		return "changed"
	case entry.Absorbed:
		return Value(entry.Code) + " in the code, " + Value(entry.Actual) + " in reality"
	}
	change := Value(entry.Recorded) + " → " + Value(entry.Actual)
	if entry.Code != nil && entry.Code.JSON != nil && Value(entry.Code) != Value(entry.Recorded) {
		change += ", " + Value(entry.Code) + " in the code"
	}
	return change
}

// IgnoreNotes says what to write in a rule's place, and what was not compared under it.
func IgnoreNotes(ignore report.Ignore) []string {
	var notes []string
	if len(ignore.Instead) > 0 {
		notes = append(notes, "write ["+strings.Join(ignore.Instead, ", ")+"]")
	} else if ignore.Reason != "" {
		notes = append(notes, ignore.Reason)
	}
	var paths []string
	for _, gap := range ignore.NotEvaluated {
		paths = append(paths, gap.Path)
	}
	if len(paths) > 0 {
		slices.Sort(paths)
		notes = append(notes, "not evaluated: "+report.List(slices.Compact(paths), 3)+" ("+ignore.NotEvaluated[0].Why+")")
	}
	return notes
}

// Object writes the address of a current or deposed object.
func Object(address, deposed string) string {
	if deposed == "" {
		return address
	}
	return address + " (deposed " + deposed + ")"
}

// Or writes what a pointer holds, or the fallback.
func Or[T any](v *T, fallback string) string {
	if v == nil {
		return fallback
	}
	return fmt.Sprint(*v)
}

// Schemes writes how many hashes of each scheme a provider has.
func Schemes(p report.Provider) string {
	var parts []string
	for _, scheme := range slices.Sorted(maps.Keys(p.Schemes)) {
		parts = append(parts, fmt.Sprintf("%d %s", p.Schemes[scheme], scheme))
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}

// DriftHeadline sums up the drift of a stack.
func DriftHeadline(s *report.Stack) string {
	urgent := 0
	for _, entry := range s.Drift {
		if entry.Severity.AtLeast(report.Warning) && entry.Accepted == nil {
			urgent++
		}
	}
	headline := fmt.Sprintf("%d to act on, %d for information", urgent, len(s.Drift)-urgent)
	if len(s.Drift) == 0 && s.Complete {
		headline = "none"
	} else if len(s.Drift) == 0 {
		headline = "none in what the run reached"
	}
	if s.Noise != nil && s.Noise.Count > 0 {
		headline += fmt.Sprintf("; %s in spelling only, such as null for {}", report.Count(s.Noise.Count, "difference"))
	}
	return headline
}

// DestroyHeadline sums up a destroy.
func DestroyHeadline(d *report.Destroy) string {
	what := report.Count(len(d.Objects), "object")
	switch {
	case len(d.Objects)+len(d.Replaced) == 0 && d.Basis == "code":
		return "no block has left the code"
	case len(d.Objects)+len(d.Replaced) == 0:
		return "nothing to destroy"
	case d.Basis == "all":
		what = "a full destroy takes " + what
	case len(d.Replaced) > 0:
		what += fmt.Sprintf(" to destroy and %d to replace", len(d.Replaced))
	default:
		what += " to destroy"
	}
	return what + ", in " + report.Count(d.Waves, "wave")
}
