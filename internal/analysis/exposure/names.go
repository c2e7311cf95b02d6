package exposure

import (
	"slices"
	"strings"
	"unicode"
)

// words are the parts of a name, in lower case.
type words []string

// wordsOf splits snake_case, camelCase and dotted names alike.
func wordsOf(name string) words {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// has reports whether any of the choices is among the words.
func (w words) has(choices ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(choices, word) })
}

func isOneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }

// isFreeForm reports whether an attribute holds the user's own keys or prose, which grant nothing.
func isFreeForm(name string) bool {
	return wordsOf(name).has("tag", "tags", "label", "labels", "annotations", "description", "comment", "comments", "notes", "variables") ||
		isOneOf(name, "metadata", "data", "env", "environment", "app_settings", "selector", "triggers", "keepers", "input", "output")
}

// refuses reports whether a value stands in a rule that denies, exempts or is switched off.
func (n node) refuses() bool {
	effect := n.setting("effect", "rule_action", "access")
	return n.allWords().has("deny", "denied", "denylist", "blocked", "blocklist", "blacklist", "not",
		"except", "exception", "exclude", "excluded", "exempted") ||
		isOneOf(effect, "deny", "drop", "reject", "block") || n.setting("disabled") == "true" || n.holder()["enabled"] == false
}
