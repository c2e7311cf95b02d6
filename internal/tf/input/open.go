// Package input opens the files that people have: it undoes compression and
// text encodings, tells kinds of file apart by content, and reads JSON as a
// stream with errors that name the line and never quote the text.
package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
)

const (
	maxSize    = 2 << 30
	bufferSize = 128 << 10
)

// ErrTooLarge refuses input of more than 2 GiB after decompression.
var ErrTooLarge = errors.New("the input is larger than the limit of 2 GiB after decompression: check that it is the right file")

var errGzip = errors.New("the gzip data is damaged or cut short: fetch the file again")

// Open returns the content of r as a stream of UTF-8 with no byte order mark.
// It undoes gzip and UTF-16, and passes anything else through. Open or a later
// Read fails with [ErrTooLarge]. Opening the result again is harmless.
func Open(r io.Reader) (io.Reader, error) { return open(r, maxSize) }

func open(r io.Reader, limit int64) (*bufio.Reader, error) {
	if fileSize(r) > limit {
		return nil, ErrTooLarge
	}
	content, err := decompress(bufio.NewReader(r))
	if err != nil {
		return nil, err
	}
	return toUTF8(bufio.NewReaderSize(&limited{content, limit}, bufferSize))
}

// fileSize returns the size of a file, and 0 for any other reader.
func fileSize(r io.Reader) int64 {
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			return info.Size()
		}
	}
	return 0
}

// peek returns the next n bytes, or all that are left.
func peek(r *bufio.Reader, n int) ([]byte, error) {
	head, err := r.Peek(n)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

func decompress(r *bufio.Reader) (io.Reader, error) {
	head, err := peek(r, 2)
	if err != nil || string(head) != "\x1f\x8b" {
		return r, err
	}
	content, err := gzip.NewReader(r)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", errGzip, err)
	}
	return gunzipped{content}, nil
}

// gunzipped names gzip in its errors: a bare "unexpected EOF" explains nothing.
type gunzipped struct{ r io.Reader }

func (g gunzipped) Read(p []byte) (int, error) {
	n, err := g.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w (%w)", errGzip, err)
	}
	return n, err
}

func toUTF8(r *bufio.Reader) (*bufio.Reader, error) {
	const mark = "\ufeff"
	head, err := peek(r, 4)
	if err != nil {
		return nil, err
	}
	if order, ok := utf16Order(head); ok {
		return bufio.NewReaderSize(unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(r), bufferSize), nil
	}
	if bytes.HasPrefix(head, []byte(mark)) {
		_, err = r.Discard(len(mark))
	}
	return r, err
}

// utf16Order recognises UTF-16 by its mark, or else by the zero byte in the
// first character, which is ASCII in every format that is read here.
func utf16Order(head []byte) (order unicode.Endianness, ok bool) {
	if len(head) < 2 {
		return order, false
	}
	switch a, b := head[0], head[1]; {
	case a == 0xff && b == 0xfe, a != 0 && b == 0:
		return unicode.LittleEndian, true
	case a == 0xfe && b == 0xff, a == 0 && b != 0:
		return unicode.BigEndian, true
	}
	return order, false
}

// limited fails past its limit, where io.LimitReader would feign an end.
type limited struct {
	r    io.Reader
	left int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}
