// Command tfstrata is a read-only forensics and drift tool for Terraform and OpenTofu.
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/tfstrata/tfstrata/cmd/cli"
)

// version is set by the linker for a release.
var version string

func main() {
	abortOnCrash()
	delayFirstCollection()
	cli.Version = cmp.Or(version, cli.Version)
	// A signal only cancels, so that Terraform is stopped and scratch files go. Run then returns soon.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	code := cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	stop()
	os.Exit(code)
}
