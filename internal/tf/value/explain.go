package value

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Part is one readable piece of a change to a large value. Before is nil for
// what was added and After for what was removed.
type Part struct {
	// Where is a path inside a JSON string or "line N" of a text. It is "" for
	// an element of a collection.
	Where         string
	Before, After any
}

// Explain breaks a change down: collections by element, JSON strings by their
// inner paths, and text by line. It returns nil where the two values say it best.
func Explain(before, after any, shape *Shape) []Part {
	oldList, wasList := before.([]any)
	newList, isList := after.([]any)
	if wasList || isList {
		return elementParts("", oldList, newList, shape.Child(""))
	}
	oldDocument, wasDocument := Document(before)
	newDocument, isDocument := Document(after)
	if wasDocument && isDocument {
		return documentParts(oldDocument, newDocument)
	}
	oldText, _ := before.(string)
	newText, _ := after.(string)
	if oldText != "" && newText != "" && strings.Contains(strings.TrimSpace(oldText)+strings.TrimSpace(newText), "\n") {
		return lineParts(oldText, newText)
	}
	return nil
}

func elementParts(where string, before, after []any, elem *Shape) []Part {
	removed, added := Elements(before, after, elem)
	parts := make([]Part, 0, len(removed)+len(added))
	for _, element := range removed {
		parts = append(parts, Part{Where: where, Before: element})
	}
	for _, element := range added {
		parts = append(parts, Part{Where: where, After: element})
	}
	return parts
}

func documentParts(before, after any) []Part {
	var parts []Part
	for _, delta := range (Differ{}).Diff(nil, before, after, documentShape) {
		if delta.Meaning != Changed {
			continue
		}
		oldList, wasList := delta.Before.([]any)
		newList, isList := delta.After.([]any)
		if elements := elementParts(delta.Path.String(), oldList, newList, documentShape); wasList && isList && len(elements) > 0 {
			parts = append(parts, elements...)
		} else {
			parts = append(parts, Part{delta.Path.String(), delta.Before, delta.After})
		}
	}
	return parts
}

// lineParts reads a unified diff back into its removed and added lines.
func lineParts(before, after string) []Part {
	var parts []Part
	var oldLine, newLine int
	whole := func(text string) []byte { return []byte(strings.TrimSuffix(text, "\n") + "\n") }
	_, hunks, _ := strings.Cut(string(diff.Diff("", whole(before), "", whole(after))), "\n@@")
	for line := range strings.Lines("@@" + hunks) {
		text := strings.TrimSuffix(line[1:], "\n")
		switch line[0] {
		case '@':
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d", &oldLine, new(int), &newLine) // the library wrote it
		case '-':
			parts = append(parts, Part{Where: fmt.Sprint("line ", oldLine), Before: text})
			oldLine++
		case '+':
			parts = append(parts, Part{Where: fmt.Sprint("line ", newLine), After: text})
			newLine++
		case ' ':
			oldLine++
			newLine++
		}
	}
	return parts
}
