// Package cli runs tfstrata inside another program. It takes the command lines of the
// tfstrata command, and keeps the same promises: it changes nothing, and prints no secret.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/tfstrata/tfstrata/internal/sys/stop"
)

// Streams is what a run has in place of a process's own.
type Streams struct {
	// In is read where a target is "-". If it is nil, that input is empty.
	In io.Reader
	// Out gets the report, and Err the errors. If one is nil, its output is dropped.
	Out, Err io.Writer
	// Env holds NAME=VALUE entries, for tfstrata and for Terraform. If it is nil, the process's are used.
	Env []string
}

// Version is what --version prints and reports record. Set it, if at all, before any run.
var Version = moduleVersion()

// Run runs a command line, given without the program's name, and returns its exit code:
// 0 for nothing to act on, 2 for findings, and 1 if something went wrong. Runs may overlap.
//
// If ctx ends, Run stops Terraform and returns 1 within a second, or as soon as Terraform has
// released the state's lock. What was gathered until then is still reported, if that fits into
// the second. Nothing is written to the streams after Run has returned.
func Run(ctx context.Context, args []string, streams Streams) int {
	out, errs := newOutlet(streams.Out), newOutlet(streams.Err)
	defer errs.close()
	c := &console{in: cmp.Or[io.Reader](streams.In, strings.NewReader("")), out: out, err: errs, env: streams.Env}
	if c.env == nil {
		c.env = os.Environ()
	}
	err := stop.Run(ctx, func(ctx context.Context) error { return execute(ctx, args, c) })
	out.close()
	if err == nil || errors.Is(err, findings) {
		err = cmp.Or(stop.Reason(ctx), err)
	}
	if code, reported := errors.AsType[exitCode](err); reported || err == nil {
		return int(code)
	}
	// Standard error may be a pipe that nobody reads.
	_ = stop.Run(ctx, func(context.Context) error {
		c.complainOf(err)
		return nil
	})
	return int(failed)
}

func execute(ctx context.Context, args []string, c *console) (err error) {
	root := newRoot(c)
	args, err = respell(root, args)
	if err != nil {
		return err
	}
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// exitCode is an outcome that has been reported already. The codes are those of
// `terraform plan -detailed-exitcode`.
type exitCode int

const (
	failed   exitCode = 1
	findings exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprint("exit ", int(c)) }

func moduleVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/tfstrata/tfstrata" {
				return module.Version
			}
		}
	}
	return ""
}
