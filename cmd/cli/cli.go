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

	"github.com/tfstrata/tfstrata/internal/pipeline"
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
// 0 for nothing to act on, 2 for findings, and 1 if something went wrong. Cancelling ctx
// stops Terraform, and what was gathered until then is still reported. Runs may overlap.
func Run(ctx context.Context, args []string, streams Streams) int {
	c := &console{
		in: cmp.Or[io.Reader](streams.In, strings.NewReader("")), out: cmp.Or(streams.Out, io.Discard), err: cmp.Or(streams.Err, io.Discard), env: streams.Env,
	}
	if c.env == nil {
		c.env = os.Environ()
	}
	err := execute(ctx, args, c)
	if code, reported := errors.AsType[exitCode](err); reported || err == nil {
		return int(code)
	}
	c.complainOf(err)
	return int(failed)
}

func execute(ctx context.Context, args []string, c *console) (err error) {
	defer pipeline.Recover(&err) // Go's own exit code for a panic is 2, which would pass for findings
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
