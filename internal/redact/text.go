package redact

import (
	"strings"
	"unicode"

	"github.com/tfstrata/tfstrata/internal/redact/document"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Text withholds the secrets in a message, and keeps the rest.
func (r *Redactor) Text(message string) string {
	if message = r.known().Replace(r.Address(message), report.Redacted); looksSecret(message) {
		message = secretText.ReplaceAllString(message, report.Redacted)
	}
	var quoted Matcher
	r.eachNamed(message, func(secret any, _ certainty) {
		for text := range texts(secret) {
			if isQuoted(message, text) {
				quoted.Add(text)
			}
		}
	})
	for _, word := range strings.FieldsFunc(message, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`"'`, c) }) {
		if document.HasEncoded(word) && r.isSecretString("", word) {
			quoted.Add(word)
		}
	}
	return quoted.Replace(message, report.Redacted)
}

// isQuoted tells a value that a message quotes from the message's own words, as in
// "token: expired" and "add --var password=VALUE".
func isQuoted(message, text string) bool {
	if strings.Contains(text, report.Redacted) && len(text) < len(report.Redacted)+shortest || text == "VALUE" {
		return false
	}
	for _, before := range []string{`"`, `'`, "=", ">", ":"} {
		if strings.Contains(message, before+text) {
			return true
		}
	}
	isWordy := !strings.ContainsFunc(strings.TrimRight(text, ".,:;"), func(c rune) bool { return !unicode.IsLetter(c) && c != '_' })
	return !isWordy && !isPlain(text) && !strings.Contains(text, " ")
}
