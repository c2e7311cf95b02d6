package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// fault says what is wrong with a damaged file.
type fault uint8

// The causes of [Damage].
const (
	badSyntax     fault = iota // not JSON, for none of the reasons below
	truncated                  // the text ends inside the document
	conflict                   // merge-conflict markers
	tooDeep                    // more than 10,000 levels of nesting
	trailingData               // text after the end of the document
	wrongShape                 // valid JSON, but not what the format has in this place
	leadingText                // text before the document, from none of the programs below
	wrapperLog                 // lines of the wrapper that setup-terraform installs
	terragruntLog              // Terragrunt's log
	terraformLog               // what TF_LOG writes
)

var causeTexts = [...]struct{ what, fix string }{
	badSyntax:     {"invalid JSON syntax", "mend that line, or use an intact copy"},
	truncated:     {"the file is truncated", "fetch it again, or use an earlier copy"},
	conflict:      {"merge-conflict markers", "take one side of the merge whole"},
	tooDeep:       {"nesting is deeper than the limit of 10,000 levels", "check that it is the right file"},
	trailingData:  {"trailing data after the end of the JSON document", "remove what follows the document"},
	wrongShape:    {"unexpected content", "mend that line, or use an intact copy"},
	leadingText:   {"text that is no JSON", "remove it, or save the output again with nothing else writing to the file"},
	wrapperLog:    {"the echo of a CI wrapper around Terraform", "set terraform_wrapper: false for setup-terraform (tofu_wrapper for setup-opentofu), and save the output again"},
	terragruntLog: {"Terragrunt's log", "save the output again with --tf-forward-stdout, and without 2>&1"},
	terraformLog:  {"the log that TF_LOG asks for", "save the output again without 2>&1"},
}

// Damage is the place where a JSON document stops making sense. It holds none
// of the document's text, which may be a secret.
type Damage struct {
	cause fault
	// Line counts from 1.
	Line int
	// offset counts bytes of decoded text from 0.
	offset int64
	// want says what belongs in this place, where the cause is wrongShape.
	want string
	// document is the line on which the JSON starts, where other text comes before it.
	document int
}

func (d *Damage) Error() string {
	place := fmt.Sprintf("line %d", d.Line)
	if d.Line == 1 && d.document == 0 {
		// Compact JSON is all on one line.
		place += fmt.Sprintf(", byte %d", d.offset+1)
	}
	text := causeTexts[d.cause]
	if d.want != "" {
		text.what = "expected " + d.want
	}
	if d.document > 0 {
		text.what += fmt.Sprintf(" comes before the JSON, which starts on line %d", d.document)
	}
	return fmt.Sprintf("%s: %s: %s", place, text.what, text.fix)
}

// CheckJSON reads decoded text to its end, and returns nil if it is exactly one
// JSON value. Otherwise it returns a [*Damage], or the error of r. Use it to
// explain the failure of another decoder, whose errors may quote the text.
func CheckJSON(r io.Reader) error {
	d := NewDecoder(r)
	d.Skip()
	d.End()
	return d.Err()
}

// explain turns an error of jsontext into one that is safe to print.
func (d *Decoder) explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case d.source.err != nil:
		return d.source.err
	case !errors.As(err, &syntax):
		return d.damage(truncated, d.source.size) // there was no value at all
	case errors.Is(syntax.Err, io.ErrUnexpectedEOF):
		return d.damage(truncated, d.source.size)
	case strings.Contains(syntax.Err.Error(), "exceeded max depth"): // jsontext does not export this error
		return d.damage(tooDeep, syntax.ByteOffset)
	}
	return d.damageOrConflict(badSyntax, syntax.ByteOffset)
}

// damage finds the line of an offset by counting back from the end of what has
// been read, so that no text has to be kept for the sake of an error.
func (d *Decoder) damage(cause fault, offset int64) *Damage {
	line := 1 + d.source.newlines - bytes.Count(d.bufferedFrom(offset), newline)
	return &Damage{cause: cause, Line: line, offset: offset}
}

// damageOrConflict prefers a conflict marker at the offset, or a line of a log, to the given cause.
func (d *Decoder) damageOrConflict(cause fault, offset int64) *Damage {
	damage := d.damage(cause, offset)
	next := make([]byte, 64) // enough for the mark of any logger
	n, _ := io.ReadFull(io.MultiReader(bytes.NewReader(d.bufferedFrom(offset)), d.source.r), next)
	if isConflictMarker(next[:n]) {
		damage.cause = conflict
	} else if cause == trailingData {
		damage.cause = loggerOf(next[:n], cause)
	}
	return damage
}

// bufferedFrom returns the text from an offset to the end of what has been read.
func (d *Decoder) bufferedFrom(offset int64) []byte {
	unread := d.json.UnreadBuffer()
	return unread[min(max(offset-d.json.InputOffset(), 0), int64(len(unread))):]
}

const markerLength = 7

// isConflictMarker reports whether text starts with one of Git's four markers.
func isConflictMarker(text []byte) bool {
	return len(text) >= markerLength && strings.IndexByte("<|=>", text[0]) >= 0 &&
		bytes.Count(text[:markerLength], text[:1]) == markerLength
}
