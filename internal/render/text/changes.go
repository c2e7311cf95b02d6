package text

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tfstrata/tfstrata/internal/report"
)

// ChangesHeadline sums up what happened between two snapshots.
func ChangesHeadline(changes report.Changes) string {
	counts := map[string]int{}
	for _, object := range changes.Objects {
		counts[object.Action]++
	}
	var parts []string
	for _, action := range []string{"added", "removed", "replaced", "deposed", "moved", "changed"} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprint(counts[action], " ", action))
		}
	}
	if n := len(changes.Outputs); n > 0 {
		parts = append(parts, report.Count(n, "output"))
	}
	for _, property := range changes.Properties {
		parts = append(parts, Property(property))
	}
	headline := cmp.Or(report.List(parts, 10), "no change")
	if changes.Respelled > 0 {
		headline += fmt.Sprintf("; %s in spelling only", report.Count(changes.Respelled, "difference"))
	}
	return headline
}

// Property writes a change to metadata, such as a schema version or a version constraint.
func Property(p report.PropertyChange) string {
	if p.Before == p.After {
		return p.Name + ": changed"
	}
	return p.Name + ": " + cmp.Or(p.Before, "(none)") + " → " + cmp.Or(p.After, "(none)")
}

// Attribute writes the change of a value. Where it has details, those say it, and this is only its path.
func (l Length) Attribute(change report.AttributeChange) string {
	var line string
	switch {
	case len(change.Details) > 0:
	case change.Sensitive && (change.Before == nil) != (change.After == nil):
		line = report.Redacted
	case change.Sensitive:
		line = "changed " + report.Redacted
	case change.Before == nil && change.After == nil:
		return change.Path
	case change.Before == nil || change.After == nil:
		line = Value(cmp.Or(change.Before, change.After))
	default:
		line = l.Change(change.Before, change.After)
	}
	return strings.TrimSpace(change.Path + ": " + line)
}

// ObjectNotes writes all that happened to an object, its attributes aside.
func ObjectNotes(object report.ObjectChange) (notes []string) {
	if object.From != "" {
		notes = append(notes, "from "+object.From)
	}
	if object.ID != nil && (object.Action == "added" || object.Action == "removed") {
		notes = append(notes, "id "+Value(object.ID))
	}
	for _, property := range object.Properties {
		notes = append(notes, Property(property))
	}
	if len(object.DependenciesGained) > 0 {
		notes = append(notes, "now depends on "+report.List(object.DependenciesGained, 10))
	}
	if len(object.DependenciesLost) > 0 {
		notes = append(notes, "no longer depends on "+report.List(object.DependenciesLost, 10))
	}
	return notes
}
