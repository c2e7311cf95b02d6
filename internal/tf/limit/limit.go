// Package limit parses and evaluates HCL within bounds. HCL has none of its own: its parser
// recurses until the stack overflows, and a line of it can ask for more memory than there is.
package limit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// The limits on a file. docs/limits.md states them.
const (
	// FileSize is the most bytes in a file of code, of variables or of settings.
	FileSize = 64 << 20
	// mostPieces bounds the words and signs in one, as the lexer takes 100 bytes for each.
	mostPieces = 5_000_000
	// Depth is the most levels in an expression, a file or a value.
	Depth = 1000
)

// The limits on evaluation, likewise.
const (
	// Elements and TextSize bound one value, at any depth.
	Elements = 2_000_000
	TextSize = 64 << 20
	// Chain is the most expressions that wait for each other, as locals do.
	Chain = 10_000
	// mostExponent bounds a number, in binary digits on either side of the point.
	mostExponent = 4096
	// A step is one operation, one element that it builds, or bytesPerStep of text.
	stepsOfOne   = 10_000_000
	stepsOfAll   = 200_000_000
	bytesPerStep = 32
	// stepsOfObject and stepsOfDiagnostic stand for the memory that each takes.
	stepsOfObject, stepsOfDiagnostic = 10, 10
	// A constant is read many times over, and has no need of steps beyond those of its own text.
	stepsOfConstant, stepsPerByte = 1_000_000, 20
)

// Error is a limit that was passed, in words that follow the name of what passed it.
type Error string

func (e Error) Error() string { return string(e) }

// The limits, as errors.
const (
	ErrFileSize Error = "is larger than the limit of 64 MiB"
	errPieces   Error = "has more than the limit of 5 million words and signs"
	ErrDepth    Error = "is nested deeper than the limit of 1,000 levels"
	ErrValue    Error = "builds a value past the limit of 2 million elements or 64 MiB of text"
	errDeep     Error = "builds a value that is nested deeper than the limit of 1,000 levels"
	ErrNumber   Error = "has a number past the limit of 1,200 digits"
	ErrChain    Error = "ends a chain of references that is longer than the limit of 10,000"
	errSteps    Error = "takes more than the limit of 10 million steps"
	errConstant Error = "takes more than the limit of 1 million steps for a constant"
	errAllSteps Error = "comes after the limit of 200 million steps for all expressions"
)

// ErrNotRegular refuses a pipe or a device, which may never end.
var ErrNotRegular = errors.New("it is not a regular file")

// ReadFile is [os.ReadFile] for a file that was found in a folder.
func ReadFile(name string) ([]byte, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrNotRegular}
	}
	return ReadNamed(name)
}

// ReadNamed is [os.ReadFile] for a file that the user named, which may be a pipe.
func ReadNamed(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := ReadAll(file)
	if errors.Is(err, ErrFileSize) {
		err = &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return content, err
}

// ReadAll is [io.ReadAll] up to [FileSize].
func ReadAll(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, FileSize+1))
	if len(content) > FileSize {
		return nil, fmt.Errorf("it %w", ErrFileSize)
	}
	return content, err
}

// WithoutBOM returns source as HCL's positions count it.
func WithoutBOM(source []byte) []byte { return bytes.TrimPrefix(source, []byte("\uFEFF")) }
