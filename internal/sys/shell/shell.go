// Package shell writes commands for a POSIX shell.
package shell

import (
	"regexp"
	"strings"
)

// Quote returns a word that the shell takes as it is.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

var plain = regexp.MustCompile(`^[\w./:=,+@%-]+$`)

// Join quotes just the words that need it.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plain.MatchString(word) {
			quoted[i] = Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}
