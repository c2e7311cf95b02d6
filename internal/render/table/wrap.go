package table

import (
	"regexp"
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

// firstWord matches up to the first space that is not in a key. A bracket after
// a space or an equals sign opens a list, not a key.
var firstWord = regexp.MustCompile(`^(?:[^ =](?:\["(?:\\.|[^\\"])*"\])+|[^ ])*`)

func splitWords(content string) []string {
	var words []string
	for strings.Contains(content, `["`) {
		word := firstWord.FindString(content)
		if word == content {
			return append(words, word)
		}
		words, content = append(words, word), content[len(word)+1:]
	}
	return append(words, strings.Split(content, " ")...)
}
