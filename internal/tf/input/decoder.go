package input

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Lenient makes go-json-experiment accept what Terraform accepts. Not tracking
// the names of each object also makes it much faster.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// maxValueSize bounds what a Decoder holds at once, so that a small gzip file
// of one endless string is refused before it fills the memory.
const maxValueSize = 255 << 20

var errValueTooLarge = errors.New("one JSON value is too large (the limits are 255 MiB for a value and 2 GiB for a file): check that it is the right file")

var newline = []byte{'\n'}

// Decoder walks a JSON document as a stream.
//
// The first error sticks: from then on loops end and values are zero, so a
// caller checks [Decoder.Err] once. A null reads as the zero value of whatever
// was asked for. Returned bytes are valid until the next call.
type Decoder struct {
	json     *jsontext.Decoder
	source   source
	unquoted []byte
	err      error
}

// NewDecoder reads text that [Open] has decoded.
func NewDecoder(r io.Reader) *Decoder {
	d := &Decoder{json: new(jsontext.Decoder)}
	d.Reset(r)
	return d
}

// Reset starts on another document, and keeps the buffers.
func (d *Decoder) Reset(r io.Reader) {
	d.source, d.err = source{r: r, json: d.json}, nil
	d.json.Reset(&d.source, Lenient)
}

// Err returns the first error: a [*Damage], or that of the reader.
func (d *Decoder) Err() error { return d.err }

// Stop ends the walk with err, unless it has failed already.
func (d *Decoder) Stop(err error) {
	if d.err == nil {
		d.err = err
	}
}

// Reject ends the walk because the value just read is not what the format has
// there. want completes "expected ...", and must not quote the document.
func (d *Decoder) Reject(want string) {
	if d.err == nil {
		damage := d.damage(wrongShape, d.json.InputOffset())
		damage.want = want
		d.err = damage
	}
}

// Peek returns the first byte of the next value ('0' for any number), or 0
// where there is none.
func (d *Decoder) Peek() jsontext.Kind {
	if d.err != nil {
		return 0
	}
	return d.json.PeekKind()
}

// Raw checks the next value and returns its text, or nil after an error. It is
// the fastest way past a value that is small enough to hold.
func (d *Decoder) Raw() []byte {
	if d.err != nil {
		return nil
	}
	value, err := d.json.ReadValue()
	if err != nil {
		d.err = d.explain(err)
	}
	return value
}

// Skip checks and discards a value of any size.
func (d *Decoder) Skip() {
	if d.err != nil {
		return
	}
	if err := d.json.SkipValue(); err != nil {
		d.err = d.explain(err)
	}
}

// Text reads a string without allocating.
func (d *Decoder) Text() []byte {
	raw := d.Raw()
	switch {
	case isNull(raw):
		return nil
	case raw[0] != '"':
		d.Reject("a string")
		return nil
	case bytes.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	}
	// The string is checked already, and invalid UTF-8 is replaced.
	d.unquoted, _ = jsontext.AppendUnquote(d.unquoted[:0], raw)
	return d.unquoted
}

// Bool reads true or false.
func (d *Decoder) Bool() bool {
	raw := d.Raw()
	if !isNull(raw) && raw[0] != 't' && raw[0] != 'f' {
		d.Reject("true or false")
	}
	return string(raw) == "true"
}

// Uint reads a whole number that fits the given number of bits.
func (d *Decoder) Uint(bits int) uint64 {
	raw := d.Raw()
	if isNull(raw) {
		return 0
	}
	n, err := strconv.ParseUint(string(raw), 10, bits)
	if err != nil {
		d.Reject("a whole number in range")
		return 0
	}
	return n
}

// Members yields the names of an object. The loop's body reads each value.
func (d *Decoder) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !d.enter('{', "an object") {
			return
		}
		for d.more('}') {
			if name := d.Text(); d.err != nil || !yield(name) {
				return
			}
		}
	}
}

// Member yields at the named member of an object, and skips the others.
func (d *Decoder) Member(want string) func(yield func() bool) {
	return func(yield func() bool) {
		for name := range d.Members() {
			if string(name) != want {
				d.Skip()
			} else if !yield() {
				return
			}
		}
	}
}

// Elements yields once for each element of an array, which the loop's body reads.
func (d *Decoder) Elements() func(yield func() bool) {
	return func(yield func() bool) {
		if !d.enter('[', "an array") {
			return
		}
		for d.more(']') {
			if !yield() {
				return
			}
		}
	}
}

// End checks that only white space follows the document.
func (d *Decoder) End() {
	if d.err != nil {
		return
	}
	// Peek leaves the first byte that is not white space in the buffer.
	d.json.PeekKind()
	if rest := bytes.TrimLeft(d.json.UnreadBuffer(), whiteSpace); len(rest) > 0 {
		d.err = d.damageOrConflict(trailingData, d.source.size-int64(len(rest)))
	}
	d.Stop(d.source.err)
}

const whiteSpace = " \t\r\n"

func isNull(raw []byte) bool { return len(raw) == 0 || raw[0] == 'n' }

func (d *Decoder) enter(open jsontext.Kind, want string) bool {
	kind := d.token()
	if kind != open && kind != 'n' {
		d.Reject(want)
	}
	return kind == open
}

// more reports whether the object or array goes on, and leaves it if not.
func (d *Decoder) more(end jsontext.Kind) bool {
	if kind := d.Peek(); kind != end && kind != 0 {
		return true
	}
	d.token()
	return false
}

func (d *Decoder) token() jsontext.Kind {
	if d.err != nil {
		return 0
	}
	token, err := d.json.ReadToken()
	if err != nil {
		d.err = d.explain(err)
	}
	return token.Kind()
}

// source counts the bytes and lines that a decoder takes, and keeps the
// reader's error apart from those of the syntax.
type source struct {
	r        io.Reader
	json     *jsontext.Decoder
	size     int64
	newlines int
	err      error
}

func (s *source) Read(p []byte) (int, error) {
	if s.size-s.json.InputOffset() > maxValueSize {
		s.err = errValueTooLarge
	}
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.r.Read(p[:min(len(p), bufferSize)])
	s.size += int64(n)
	s.newlines += bytes.Count(p[:n], newline)
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}
