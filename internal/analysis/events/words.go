package events

import (
	"slices"
	"strings"
	"unicode"
)

// words is a name in lower case and in the singular, so that max_size and maxSizes are the same.
type words []string

func wordsOf(name string) (all words) {
	runes, start := []rune(name), 0
	end := func(at int) {
		if at > start {
			all = append(all, singular(strings.ToLower(string(runes[start:at]))))
		}
		start = at
	}
	for i, c := range runes {
		switch {
		case !unicode.IsLetter(c) && !unicode.IsDigit(c):
			end(i)
			start++
		case i > 0 && unicode.IsUpper(c) && (!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])):
			end(i)
		}
	}
	end(len(runes))
	return all
}

// singular need not be right, as long as it gives the same for both forms of most words.
func singular(word string) string {
	switch {
	case strings.HasSuffix(word, "ies"):
		return strings.TrimSuffix(word, "ies") + "y"
	case strings.HasSuffix(word, "sses"):
		return strings.TrimSuffix(word, "es")
	case strings.HasSuffix(word, "ss") || len(word) < 3:
		return word
	default:
		return strings.TrimSuffix(word, "s")
	}
}

func (w words) joined() string { return strings.Join(w, "") }

func (w words) last() string {
	if len(w) == 0 {
		return ""
	}
	return w[len(w)-1]
}

// fillers are the words that Terraform and the APIs add or drop as they please.
var fillers = strings.Fields("in is all day second enable enabled config configuration property item set")

func (w words) withoutFillers() words {
	return slices.DeleteFunc(slices.Clone(w), func(word string) bool { return slices.Contains(fillers, word) })
}

// within reports whether another name has all of these words. One in capitals, as in
// Azure's exports, cannot be split, so a long name counts wherever it stands in the other.
func (w words) within(other words) bool {
	if len(w) == 0 {
		return false
	}
	lacks := func(word string) bool {
		return !slices.ContainsFunc(other, func(had string) bool { return had == word || had == word+"ed" })
	}
	return !slices.ContainsFunc(w, lacks) || w.joined() == other.joined() || len(w) > 1 && strings.Contains(other.joined(), w.joined())
}

// resembles reports whether a request's key may stand for an attribute.
func (w words) resembles(key words) bool {
	isGeneric := len(key) == 1 && slices.Contains([]string{"name", "id", "arn", "type", "key", "value"}, key[0])
	return w.within(key) || !isGeneric && key.within(w)
}
