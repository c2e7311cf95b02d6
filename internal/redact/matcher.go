package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tfstrata/tfstrata/internal/tf/value"
)

const (
	// shortest is the length below which text is too common to be searched for,
	// except between quotes.
	shortest = 4
	// distinctive is the length from which a secret counts even inside a word.
	distinctive = 8
)

// Matcher finds a set of secrets in text, in time that does not grow with their
// number. Its zero value is empty.
type Matcher struct {
	texts map[string]bool
	// lengths holds those of the texts that start with each prefix, longest first.
	lengths map[string][]int
	short   []string
}

// Add takes in a secret, and the forms that escaping and encoding give it.
func (m *Matcher) Add(secret string) {
	secret = strings.TrimSpace(secret)
	if len(secret) < shortest {
		if secret != "" {
			m.short = append(m.short, secret)
		}
		return
	}
	forms := []string{secret, base64.RawStdEncoding.EncodeToString([]byte(secret))}
	if escaped := url.QueryEscape(secret); escaped != secret { // nothing else escapes what this leaves
		quoted := value.Encode(secret)
		forHTML, _ := json.Marshal(secret) // as jsonencode has it; no string fails
		onOneLine := strings.Join(strings.Fields(secret), " ")
		forms = append(forms, escaped, quoted[1:len(quoted)-1], string(forHTML[1:len(forHTML)-1]), html.EscapeString(secret), onOneLine)
	}
	if len(secret) >= distinctive {
		forms = append(forms, hex.EncodeToString([]byte(secret)), inBase64(secret, 0), inBase64(secret, 1), inBase64(secret, 2))
	}
	for _, form := range forms {
		m.addForm(form)
	}
}

// inBase64 returns the letters that a secret alone decides, where it stands at
// some offset in an encoded text.
func inBase64(secret string, offset int) string {
	encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), secret...))
	return encoded[(offset*8+5)/6 : (offset+len(secret))*8/6]
}

func (m *Matcher) addForm(text string) {
	if len(text) < shortest {
		return
	}
	if m.texts == nil {
		m.texts, m.lengths = map[string]bool{}, map[string][]int{}
	}
	m.texts[text] = true
	prefix := text[:shortest]
	if at, found := slices.BinarySearchFunc(m.lengths[prefix], len(text), func(a, b int) int { return b - a }); !found {
		m.lengths[prefix] = slices.Insert(m.lengths[prefix], at, len(text))
	}
}

// find returns the bounds of the first secret at or after an offset.
func (m *Matcher) find(text string, from int) (start, end int, found bool) {
	for start = from; start+shortest <= len(text) && len(m.texts) > 0; start++ {
		for _, length := range m.lengths[text[start:start+shortest]] {
			end = start + length
			if end <= len(text) && m.texts[text[start:end]] && (length >= distinctive || standsAlone(text, start, end)) {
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

func (m *Matcher) is(text string) bool { return m.texts[strings.TrimSpace(text)] }

func (m *Matcher) within(text string) bool {
	_, _, found := m.find(text, 0)
	return found
}

// Replace puts a placeholder for each secret, and one for any that overlap.
func (m *Matcher) Replace(text, placeholder string) string {
	var b strings.Builder
	done := 0
	for start, end, found := m.find(text, 0); found; start, end, found = m.find(text, start+1) {
		if start >= done {
			b.WriteString(text[done:start] + placeholder)
		}
		done = max(done, end)
	}
	text = b.String() + text[done:]
	for _, secret := range m.short {
		text = strings.ReplaceAll(text, `"`+secret+`"`, `"`+placeholder+`"`)
	}
	return text
}
