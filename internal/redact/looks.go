package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// secretText matches what is a secret wherever it stands.
	secretText = regexp.MustCompile(strings.Join([]string{
		`(?s:-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|$))`,
		`\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk_live_|hvs\.)[\w-]{16,}`,
		`\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`, // a JSON web token
		`hooks\.slack\.com/services/[\w/]+`,
		`(?i:\bbearer [\w.~+/-]{16,})`,
	}, "|"))
	// secretHints has, for each pattern of secretText, a part of all that it matches.
	secretHints = []string{" ", "gh", "github_pat_", "glpat-", "xox", "sk_live_", "hvs.", "eyJ", "hooks.slack"}

	// plain matches a word, an acronym, a port, a version or a region.
	plain   = regexp.MustCompile(`^(?:[A-Za-z][a-z]{0,13}|[A-Z]{1,5}|\d{1,5}|v?\d{1,3}(?:\.\d{1,3}){1,2}|[a-z]{2,6}(?:-[a-z]{3,9}){1,2}-?\d(?:-?[a-f])?)$`)
	longRun = regexp.MustCompile(`[A-Za-z0-9]{20}`)
	// reference matches a variable, a command or a template that stands for a secret.
	reference = regexp.MustCompile(`^(?:\$[A-Z][A-Z_]*\d?$|\$\{[\w.:-]+\}$|\$\([a-z]+(?: |$)|\$\([A-Z_]+\)$|\{\{(?: |$|\.|resolve:))`)
)

// looksSecret reports whether [secretText] matches. Nearly all text lacks what
// each of its patterns needs, which is much faster to see.
func looksSecret(text string) bool {
	return slices.ContainsFunc(secretHints, func(hint string) bool { return strings.Contains(text, hint) }) && secretText.MatchString(text)
}

// isPlain reports whether a text is of a kind that stands in many places by chance.
func isPlain(text string) bool { return len(text) < 32 && plain.MatchString(text) }

// isLongWord reports whether a plain text is still long enough for a weak password.
func isLongWord(text string) bool {
	return len(text) >= distinctive && !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) })
}

// looksGenerated tells a key from the other words of a command.
func looksGenerated(word string) bool {
	if len(word) < distinctive || strings.ContainsAny(word, " \n=:") || strings.ContainsAny(word[:1], "-/.$") || !strings.ContainsFunc(word, unicode.IsDigit) {
		return false
	}
	return strings.ContainsFunc(word, unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower) || longRun.MatchString(word)
}
