package input

import (
	"context"
	"fmt"
	"io"

	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

// Cancellable returns a reader that fails once its context has ended.
func Cancellable(ctx context.Context, source io.Reader) io.Reader { return cancellable{ctx, source} }

type cancellable struct {
	ctx    context.Context
	source io.Reader
}

func (r cancellable) Read(p []byte) (int, error) {
	if err := stop.Reason(r.ctx); err != nil {
		return 0, fmt.Errorf("the reading was stopped: %w", err)
	}
	return r.source.Read(p)
}
