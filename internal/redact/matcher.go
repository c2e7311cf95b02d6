// Package redact keeps secrets out of everything that tfstrata prints.
//
// Terraform's marks are incomplete: a copy of a secret often has none. So a
// [Redactor] first learns the secrets from all the evidence, and then withholds
// every value that is marked, holds a known secret or looks like one.
package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tfstrata/tfstrata/internal/value"
)

const (
	// shortest is the length below which text is too common to be searched for.
	shortest = 4
	// distinctive is the length from which a secret counts even inside a word.
	distinctive = 8
)

// secrets is a set of texts that can be searched for in time that does not
// grow with their number.
type secrets struct {
	texts map[string]bool
	// lengths holds those of the texts that start with each prefix, longest first.
	lengths map[string][]int
}

// add learns a secret, and the forms that it takes inside JSON, URLs and base64.
func (s *secrets) add(text string) {
	text = strings.TrimSpace(text)
	if len(text) < shortest || text == "true" || text == "false" || text == "null" || s.texts[text] {
		return
	}
	quoted := value.Encode(text)
	forms := []string{text, quoted[1 : len(quoted)-1], url.QueryEscape(text), base64.RawStdEncoding.EncodeToString([]byte(text))}
	for _, form := range forms {
		s.addForm(form)
	}
	// A message may wrap or indent a long secret, and a diff shows single lines.
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= 2*distinctive {
			s.addForm(line)
		}
	}
}

func (s *secrets) addForm(text string) {
	if s.texts == nil {
		s.texts, s.lengths = map[string]bool{}, map[string][]int{}
	}
	s.texts[text] = true
	prefix := text[:shortest]
	if at, found := slices.BinarySearchFunc(s.lengths[prefix], len(text), func(a, b int) int { return b - a }); !found {
		s.lengths[prefix] = slices.Insert(s.lengths[prefix], at, len(text))
	}
}

// find returns the bounds of the first secret at or after an offset.
func (s *secrets) find(text string, from int) (start, end int, found bool) {
	for start = from; start+shortest <= len(text) && len(s.texts) > 0; start++ {
		for _, length := range s.lengths[text[start:start+shortest]] {
			end = start + length
			if end <= len(text) && s.texts[text[start:end]] && (length >= distinctive || standsAlone(text, start, end)) {
				return start, end, true
			}
		}
	}
	return 0, 0, false
}

func standsAlone(text string, start, end int) bool {
	inWord := func(c byte) bool { return unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) }
	return (start == 0 || !inWord(text[start-1])) && (end == len(text) || !inWord(text[end]))
}

func (s *secrets) within(text string) bool {
	_, _, found := s.find(text, 0)
	return found
}

// replace puts a placeholder for each secret, and one for any that overlap.
func (s *secrets) replace(text, placeholder string) string {
	var b strings.Builder
	done := 0
	for start, end, found := s.find(text, 0); found; start, end, found = s.find(text, start+1) {
		if start >= done {
			b.WriteString(text[done:start] + placeholder)
		}
		done = max(done, end)
	}
	if done == 0 {
		return text
	}
	return b.String() + text[done:]
}
