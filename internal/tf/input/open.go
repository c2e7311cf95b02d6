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
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxSize is the most bytes that an input may have.
	MaxSize    = 2 << 30
	bufferSize = 128 << 10
)

// ErrTooLarge refuses input of more than 2 GiB after decompression.
var ErrTooLarge = errors.New("the input is larger than the limit of 2 GiB after decompression: check that it is the right file")

// ErrGzip is damage to the compression, which lies on no line.
var ErrGzip = errors.New("the gzip data is damaged or cut short: fetch the file again")

// ErrNotText refuses input that is no text.
var ErrNotText = errors.New("the file is binary, or UTF-16 with no byte order mark: check that it is the right file, and save it as UTF-8")

// Open returns the content of r as a stream of UTF-8 with no byte order mark. It
// undoes gzip, and UTF-16 that has a byte order mark. Open or a later Read may
// fail with [ErrTooLarge]. Opening the result again is harmless.
func Open(r io.Reader) (io.Reader, error) { return open(r, MaxSize) }

// OpenUnlimited is [Open] for input of any size, which the caller never holds whole.
func OpenUnlimited(r io.Reader) (io.Reader, error) { return open(r, math.MaxInt64) }

func open(r io.Reader, limit int64) (*bufio.Reader, error) {
	if fileSize(r) > limit {
		return nil, ErrTooLarge
	}
	content, err := decompress(bufio.NewReaderSize(r, bufferSize), limit)
	if err != nil {
		return nil, err
	}
	text := bufio.NewReaderSize(transform.NewReader(&limited{content, limit}, unicode.BOMOverride(transform.Nop)), bufferSize)
	head, err := peek(text, 2)
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, ErrNotText
	}
	return text, err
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

func decompress(r *bufio.Reader, limit int64) (io.Reader, error) {
	head, err := peek(r, 2)
	if err != nil || string(head) != "\x1f\x8b" {
		return r, err
	}
	var packed io.Reader = r
	if limit < math.MaxInt64 {
		if packed, err = weighed(r, limit); err != nil {
			return nil, err
		}
	}
	content, err := gzip.NewReader(packed)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrGzip, err)
	}
	return gunzipped{content}, nil
}

// weighed returns gzip data as it is, unless it unpacks to more than the limit. A small file can, and whoever
// reads it keeps more than they have read. So it is unpacked once for nothing, and only its packed form is held.
func weighed(r io.Reader, limit int64) (io.Reader, error) {
	const densest = 1032 // the most bytes that deflate packs into one
	var packed bytes.Buffer
	if _, err := io.CopyN(&packed, r, limit/densest); errors.Is(err, io.EOF) {
		return &packed, nil
	} else if err != nil {
		return nil, err
	}
	head, rest := packed.Bytes(), pieces{}
	content, err := gzip.NewReader(io.MultiReader(bytes.NewReader(head), io.TeeReader(&limited{r, limit}, &rest)))
	if err == nil {
		_, err = io.Copy(io.Discard, &limited{content, limit})
	}
	if errors.Is(err, ErrTooLarge) { // any other comes again, after the text that precedes it
		return nil, ErrTooLarge
	}
	parts := []io.Reader{&packed}
	for _, piece := range rest {
		parts = append(parts, bytes.NewReader(piece))
	}
	return io.MultiReader(append(parts, r)...), nil
}

// gunzipped names gzip in its errors: a bare "unexpected EOF" explains nothing.
type gunzipped struct{ r io.Reader }

func (g gunzipped) Read(p []byte) (int, error) {
	n, err := g.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w (%w)", ErrGzip, err)
	}
	return n, err
}

// limited fails past its limit, where io.LimitReader would report the end of the file.
type limited struct {
	r    io.Reader
	left int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	l.left -= int64(n)
	if l.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}
