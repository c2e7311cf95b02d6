package document

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"iter"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// shortestRun is the length from which base64 is told from a word by what it decodes to.
	shortestRun = 12
	// wrappedLine is the least length at which base64 is wrapped.
	wrappedLine  = 60
	mostUnzipped = 1 << 20
)

// sextets has one more than the value of each letter of either alphabet.
var sextets = func() (table [256]byte) {
	for i, letter := range "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" {
		table[letter] = byte(i + 1)
	}
	table['-'], table['_'] = table['+'], table['/']
	return table
}()

// HasEncoded reports whether a text may hold another in base64.
func HasEncoded[Text string | []byte](text Text) bool {
	start, _ := nextRun(text, 0)
	return start >= 0
}

// nextRun returns the bounds of the next base64 that starts like text or gzip, or -1.
func nextRun[Text string | []byte](text Text, from int) (start, end int) {
	for start = from; start+shortestRun <= len(text); start = end + 1 {
		end = runEnd(text, start)
		if end-start >= shortestRun && startsLikeText(text[start:]) {
			return start, end
		}
	}
	return -1, -1
}

func runEnd[Text string | []byte](text Text, end int) int {
	for end < len(text) && sextets[text[end]] != 0 {
		end++
	}
	return end
}

func startsLikeText[Text string | []byte](run Text) bool {
	var head [shortestRun / 4 * 3]byte
	for i := range shortestRun / 4 {
		bits := 0
		for j := range 4 {
			bits = bits<<6 | int(sextets[run[4*i+j]]-1)
		}
		head[3*i], head[3*i+1], head[3*i+2] = byte(bits>>16), byte(bits>>8), byte(bits)
	}
	if head[0] == 0x1f && head[1] == 0x8b { // gzip
		return true
	}
	for rest := head[:]; utf8.FullRune(rest); {
		c, size := utf8.DecodeRune(rest)
		if isBinary(c) {
			return false
		}
		rest = rest[size:]
	}
	return true
}

func isBinary(c rune) bool { return c == utf8.RuneError || unicode.IsControl(c) && !unicode.IsSpace(c) }

// runs yields the base64 in a text, with its lines joined.
func runs(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := nextRun(text, 0); start >= 0; start, end = nextRun(text, end) {
			run := []string{text[start:end]}
			for width := end - start; width >= wrappedLine && end-start == width && end < len(text) && (text[end] == '\n' || text[end] == '\r'); {
				start = len(text) - len(strings.TrimLeft(text[end:], "\r\n \t"))
				end = runEnd(text, start)
				run = append(run, text[start:end])
			}
			if !yield(strings.Join(run, "")) {
				return
			}
		}
	}
}

// decoded returns the texts that another holds in base64, compressed or not, or
// with percent signs.
func decoded(text string) (texts []any) {
	for run := range runs(text) {
		// Whatever came before an error is still worth a look.
		plain, _ := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(run))
		if zipped, err := gzip.NewReader(bytes.NewReader(plain)); err == nil {
			plain, _ = io.ReadAll(io.LimitReader(zipped, mostUnzipped))
		}
		if end := bytes.IndexFunc(plain, isBinary); end >= 0 {
			plain = plain[:end]
		}
		texts = append(texts, string(plain))
	}
	if !strings.Contains(text, "%") || strings.ContainsAny(text, " \t\n") {
		return texts
	}
	for _, unescape := range []func(string) (string, error){url.PathUnescape, url.QueryUnescape} {
		if plain, err := unescape(text); err == nil {
			texts = append(texts, plain)
		}
	}
	return texts
}
