package pipeline

import (
	"context"
	"errors"
	"io"
)

// interruptible is a reader that gives up when its context ends. Signals only
// cancel, so without it nothing would end a wait for standard input.
type interruptible struct {
	ctx    context.Context
	source io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	var n int
	// An abandoned read may still finish, when p is no longer its to fill.
	buffer, done := make([]byte, min(len(p), 64<<10)), make(chan error, 1)
	go func() {
		var err error
		n, err = r.source.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, buffer[:n]), err
	case <-r.ctx.Done():
		return 0, errors.New("the wait for input was interrupted or timed out: pipe a file in, or give its path")
	}
}
