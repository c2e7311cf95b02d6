// Package rawjson looks into JSON text that has been checked already. It skips
// from quote to quote, which is several times faster than a decoder that checks
// every byte again. On any other text it gives nonsense, but never fails.
package rawjson

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/go-json-experiment/json/jsontext"
)

// Members yields the name and the text of each member of an object.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for name, rest := nextString(object); name != nil; name, rest = nextString(rest) {
			rest = skipFiller(rest)
			end := valueEnd(rest)
			if !yield(Text(name), rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// Member returns the text of one member of an object, or nil.
func Member(object []byte, want string) []byte {
	for name, value := range Members(object) {
		if string(name) == want {
			return value
		}
	}
	return nil
}

// Pick returns an object with just some of another's members, to decode no more.
func Pick(object []byte, keep func(name string) bool) []byte {
	text := []byte{'{'}
	for name, value := range Members(object) {
		if !keep(string(name)) {
			continue
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		text, _ = jsontext.AppendQuote(text, name) // it only replaces invalid UTF-8
		text = append(append(text, ':'), value...)
	}
	return append(text, '}')
}

// Strings yields every string in a value, at any depth. If the string is the name
// of a member, named is the rest of the text from the start of that member's value.
func Strings(value []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(quoted, named []byte) bool) {
		for quoted, rest := nextString(value); quoted != nil; quoted, rest = nextString(rest) {
			var named []byte
			after := rest
			for len(after) > 0 && after[0] <= ' ' {
				after = after[1:]
			}
			if len(after) > 0 && after[0] == ':' {
				named = skipFiller(after)
			}
			if !yield(quoted, named) {
				return
			}
		}
	}
}

// Text returns the content of a string, and any other value as it is.
func Text(value []byte) []byte {
	switch {
	case len(value) < 2 || value[0] != '"':
		return value
	case bytes.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // it only replaces invalid UTF-8
	return text
}

// StartsEmpty reports whether text starts with null, "", [] or {}.
func StartsEmpty(text []byte) bool {
	if len(text) < 2 {
		return len(text) == 0
	}
	if text[0] == '[' || text[0] == '{' {
		rest := skipFiller(text[1:])
		return len(rest) > 0 && isEnd(rest[0])
	}
	return text[0] == 'n' || text[0] == '"' && text[1] == '"'
}

// nextString returns the first string in text, with its quotes, and what follows.
func nextString(text []byte) (quoted, rest []byte) {
	start := bytes.IndexByte(text, '"')
	if start < 0 {
		return nil, nil
	}
	end := start + stringEnd(text[start:])
	return text[start:end], text[end:]
}

func stringEnd(text []byte) int {
	for end := 1; ; {
		next := bytes.IndexByte(text[end:], '"')
		if next < 0 {
			return len(text)
		}
		end += next + 1
		slashes := 0
		for text[end-2-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return end
		}
	}
}

// valueEnd returns the length of the value that text starts with.
func valueEnd(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			i += stringEnd(text[i:]) - 1
			if depth == 0 {
				return i + 1
			}
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (isFiller(c) || isEnd(c)):
			return i
		case c == '\n':
			i += indentation(text[i+1:])
		case isEnd(c):
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func skipFiller(text []byte) []byte {
	at := 0
	for ; at < len(text) && isFiller(text[at]); at++ {
		if text[at] == '\n' {
			at += indentation(text[at+1:])
		}
	}
	return text[at:]
}

// indentation counts leading spaces eight at a time, as they are about half of
// a state. It may miss those in the last seven bytes.
func indentation(text []byte) (n int) {
	const spaces = 0x2020202020202020
	for ; len(text)-n >= 8; n += 8 {
		if others := binary.LittleEndian.Uint64(text[n:]) ^ spaces; others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	return n
}

func isFiller(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func isEnd(c byte) bool { return c == '}' || c == ']' }
