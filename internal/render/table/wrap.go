package table

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/text"
)

// wrap makes text visible and breaks it into lines at spaces, other than those
// in the keys of an address. A word that is too long is cut only if cut is set.
func wrap(content string, limit int, cut bool) []string {
	var lines []string
	line := ""
	for i, word := range splitWords(text.Visible(content)) {
		switch {
		case i == 0:
			line = word
		case runewidth.StringWidth(line)+1+runewidth.StringWidth(word) <= limit,
			cut && runewidth.StringWidth(word) > limit && runewidth.StringWidth(line) < limit/2:
			line += " " + word
		default:
			lines, line = append(lines, line), word
		}
		for cut && runewidth.StringWidth(line) > limit {
			head := runewidth.Truncate(line, limit, "")
			lines, line = append(lines, head), line[len(head):]
		}
	}
	return append(lines, line)
}

func splitWords(content string) []string {
	var words []string
	open := false
	for word := range strings.SplitSeq(content, " ") {
		if open {
			words[len(words)-1] += " " + word
		} else {
			words = append(words, word)
		}
		last := words[len(words)-1]
		start := strings.LastIndex(last, `["`)
		open = start > 0 && last[start-1] != '=' && !strings.Contains(last[start:], `"]`)
	}
	return words
}
