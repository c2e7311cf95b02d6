package drift

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// Object is the object that a [Change] is to. All of its changes share it.
type Object struct {
	// ID is its id attribute, or "" where it has none.
	ID string
	// SensitiveID is set where the id is marked, or repeats a value of the object that is.
	SensitiveID bool
	// Attributes are as in reality or, for an object that is gone, as state records them.
	// They are nil once state has dropped it too.
	Attributes map[string]any
	// Sensitive names the attributes of which a plan or a schema marks any part.
	Sensitive []string
}

func (o *object) describe() *Object {
	described := &Object{Attributes: o.actual}
	if o.actual == nil {
		described.Attributes = o.recorded
	}
	described.ID, _ = value.Text(described.Attributes["id"])
	for _, name := range slices.Sorted(maps.Keys(described.Attributes)) {
		path := attributePath(name)
		if !o.holdsSensitive(path) {
			continue
		}
		described.Sensitive = append(described.Sensitive, name)
		o.sensitiveLeaves(path, func(leaf any) {
			text, _ := value.Text(leaf)
			described.SensitiveID = described.SensitiveID || repeats(described.ID, text)
		})
	}
	return described
}

// repeats reports whether an id holds a text. A short one has to stand apart, or any digit would do.
func repeats(id, text string) bool {
	const shortest = 4
	if len(text) >= shortest {
		return strings.Contains(id, text)
	}
	parts := strings.FieldsFunc(id, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return text != "" && text == id || slices.Contains(parts, text)
}
