package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tfstrata/tfstrata/internal/pipeline/fleet"
)

// version is set by the linker for a release.
var version string

// exitCode is an outcome that has been reported already. The codes are those of
// `terraform plan -detailed-exitcode`.
type exitCode int

const (
	failed   exitCode = 1
	findings exitCode = 2
)

func (c exitCode) Error() string { return fmt.Sprint("exit ", int(c)) }

// run runs a command line and returns its exit code.
func run(ctx context.Context, args []string, c *console) (code int) {
	defer func() {
		// Go's own exit code for a panic is 2, which would pass for findings.
		if cause := recover(); cause != nil {
			c.complain(fleet.Panic(cause).Error())
			code = int(failed)
		}
	}()
	root := newRoot(c)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if exit, reported := errors.AsType[exitCode](err); reported || err == nil {
		return int(exit)
	}
	c.complain(err.Error())
	return int(failed)
}

func newRoot(c *console) *cobra.Command {
	root := &cobra.Command{
		Use:   "tfstrata",
		Short: "Read-only forensics and drift for Terraform and OpenTofu",
		Long: `tfstrata reports on a Terraform or OpenTofu stack. It changes nothing, prints no
secret, and never calls clean what it did not check.

A target is the folder of a root module (default: the current one), a bundle, a
state, plan JSON or lock file, or - for standard input.

Exit codes: 0 nothing to act on, 2 findings, 1 something went wrong.`,
		Example:       "  tfstrata audit\n  tfstrata drift envs/prod --format json",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(c.in)
	root.SetOut(c.out)
	root.SetErr(c.err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		newAudit(c), newState(c), newOrder(c), newLock(c), newDrift(c), newCheck(c),
		newDiff(c), newTimeline(c), newQuery(c), newCapture(c), newMerge(c), newExplain(c),
	)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
