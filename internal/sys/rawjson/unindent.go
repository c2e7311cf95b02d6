package rawjson

import "bytes"

// Unindent appends text to a buffer without its line breaks and indentation, which
// are half of a state. No string spans lines. The buffer may be text[:0].
func Unindent(buffer, text []byte) []byte {
	for line := range bytes.Lines(text) {
		buffer = append(buffer, bytes.TrimSpace(line[indentation(line):])...)
	}
	return buffer
}
