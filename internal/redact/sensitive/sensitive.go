// Package sensitive knows what the most used providers declare sensitive, for
// when their schemas are not at hand.
//
// `make sensitive-paths` writes the tables from real schemas. A line is a type,
// then its sensitive paths, in which * is any key of a map and lists take no step.
package sensitive

import (
	"embed"
	"strings"
	"unicode"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

//go:embed providers/*.txt
var tables embed.FS

// Shape returns a shape that says only what is sensitive, or nil for a type that
// no table lists. A fork or a beta of a provider has the same types.
func Shape(mode addr.Mode, typeName string) *value.Shape {
	provider, _, _ := strings.Cut(typeName, "_")
	table, _ := tables.ReadFile("providers/" + provider + ".txt") // there may be none
	for line := range strings.Lines(string(table)) {
		if rest, ok := strings.CutPrefix(line, Name(mode, typeName)); ok && unicode.IsSpace(rune(rest[0])) {
			return value.SensitiveAt(strings.Fields(rest))
		}
	}
	return nil
}

// Name returns what a type's line starts with.
func Name(mode addr.Mode, typeName string) string {
	if mode == addr.Data {
		return "data." + typeName
	}
	return typeName
}
