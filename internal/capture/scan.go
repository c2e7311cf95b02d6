package capture

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/input"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state"
)

// Scan is [Gatherer.Gather] for a command that runs no plan, looks at attributes
// and cannot hold them all. It passes each object to visit, and leaves a way to
// [Revisit] them.
func (g *Gatherer) Scan(ctx context.Context, visit func(*state.Object)) {
	g.scan(ctx, func(object *state.Object) bool {
		visit(object)
		return true
	})
}

func (g *Gatherer) scan(ctx context.Context, visit func(*state.Object) (learn bool)) {
	g.visit = visit
	// The schemas say what is secret, so they must be known before the state.
	if g.Files.Schema != "" && !g.readFile(g.Files.Schema, aSchema) {
		return
	}
	g.Files.Schema = ""
	g.gather(ctx)
	if g.State != nil && g.StateSource == "plan" {
		g.scanPriorState()
	}
	g.learnUnmarked(ctx)
}

// scanPriorState reads the state in a plan as the output of `show -json` that it is.
func (g *Gatherer) scanPriorState() {
	values := g.FullestPlan().JSON.PriorState.Values
	g.reading = ""
	g.ok(g.readState(strings.NewReader(`{"format_version":"1.0","values":` + value.Encode(values) + "}")))
	g.StateSource = "plan"
}

// rereadable returns a reader of the state that is being read, and a way to read it again.
func (g *Gatherer) rereadable(r io.Reader) (io.Reader, evidence.Source) {
	path, from := g.reading, g.bundle
	if from != nil && path != "" {
		return r, func(read func(io.Reader) error) error { return from.Read(path, read) }
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && path != "-" && path != g.pulled && g.unit == nil { // a working copy does not last
		return r, fileSource(path, info)
	}
	return remember(r)
}

var errRewritten = errors.New("the state was written while it was being read: run again when no apply is under way")

// fileSource reads a file for as long as it stays as it was.
func fileSource(path string, was os.FileInfo) evidence.Source {
	return func(read func(io.Reader) error) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if is, err := file.Stat(); err != nil || !unwritten(was, is) {
			return errRewritten
		}
		return read(file)
	}
}

// remember keeps what can be read only once. It stays in memory, compressed, so
// that no secret reaches the disk.
func remember(r io.Reader) (io.Reader, evidence.Source) {
	var kept bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&kept, gzip.BestSpeed) // the level is valid
	return io.TeeReader(r, zipper), func(read func(io.Reader) error) error {
		if err := zipper.Close(); err != nil { // closing again does nothing
			return err
		}
		text, err := gzip.NewReader(bytes.NewReader(kept.Bytes()))
		if err != nil {
			return err
		}
		return read(text)
	}
}

// Revisit reads a state again, and passes each of its objects to visit with its
// attributes, which are valid only during the call. It ends where visit reports false.
func Revisit(ctx context.Context, source evidence.Source, s *state.State, visit func(object *state.Object, attributes []byte) bool) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	done, next := errors.New("done"), 0
	_, err := readSource(ctx, source, state.ReadOptions{Visit: func(object *state.Object) {
		switch {
		case ctx.Err() != nil:
		case next >= len(s.Objects) || s.Objects[next].Address != object.Address:
			stop(errRewritten)
		case !visit(&s.Objects[next], object.Attributes) || next == len(s.Objects)-1:
			stop(done)
		}
		next++
	}})
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, done), err == nil && len(s.Objects) == 0:
		return nil
	case errors.Is(cause, errRewritten), err == nil:
		return errRewritten
	default:
		return err
	}
}

func readSource(ctx context.Context, source evidence.Source, options state.ReadOptions) (s *state.State, err error) {
	err = source(func(r io.Reader) (err error) {
		s, err = state.Read(input.Cancellable(ctx, r), options)
		return err
	})
	return s, err
}
