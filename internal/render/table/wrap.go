package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/text"
)

// wrap makes text visible and breaks it into lines at spaces, other than those
// in the keys of an address or in a short command. A token that is too long is cut only if cut is set,
// and then after a dot, a slash or the like where there is one.
func wrap(content string, limit int, cut bool) []string {
	var lines []string
	line := ""
	for i, token := range joinCommands(splitTokens(text.Visible(content))) {
		switch {
		case i == 0:
			line = token
		case runewidth.StringWidth(line)+1+runewidth.StringWidth(token) <= limit,
			cut && runewidth.StringWidth(token) > limit && runewidth.StringWidth(line) < limit/2:
			line += " " + token
		default:
			lines, line = append(lines, line), token
		}
		for cut && runewidth.StringWidth(line) > limit {
			head := runewidth.Truncate(line, limit, "")
			if joint := strings.LastIndexAny(head, "./:,"); joint > len(head)/2 {
				head = head[:joint+1]
			}
			lines, line = append(lines, head), line[len(head):]
		}
	}
	return append(lines, line)
}

// joinCommands makes one token of a few words in backticks, so that they can be copied.
func joinCommands(tokens []string) (joined []string) {
	const mostWords = 5
	for len(tokens) > 0 {
		words := 1
		if strings.HasPrefix(tokens[0], "`") && strings.Count(tokens[0], "`") == 1 {
			words += 1 + slices.IndexFunc(tokens[1:min(len(tokens), mostWords)], func(token string) bool { return strings.Contains(token, "`") })
		}
		if runewidth.StringWidth(strings.Join(tokens[:words], " ")) > width/2 {
			words = 1
		}
		joined, tokens = append(joined, strings.Join(tokens[:words], " ")), tokens[words:]
	}
	return joined
}

// firstToken matches up to the first space that is not in a key. A bracket after
// a space or an equals sign opens a list, not a key.
var firstToken = regexp.MustCompile(`^(?:[^ =](?:\["(?:\\.|[^\\"])*"\])+|[^ ])*`)

func splitTokens(content string) []string {
	var tokens []string
	fromLastKey := len(content) - strings.LastIndex(content, `["`)
	// The pattern is slow, so it is used only up to the last key.
	for len(content) >= fromLastKey {
		token := firstToken.FindString(content)
		if token == content {
			return append(tokens, token)
		}
		tokens, content = append(tokens, token), content[len(token)+1:]
	}
	return append(tokens, strings.Split(content, " ")...)
}
