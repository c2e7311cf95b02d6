// Command tfstrata is a read-only forensics and drift tool for Terraform and OpenTofu.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	delayFirstCollection()
	// A signal only cancels, so that Terraform is stopped and scratch files go.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	code := run(ctx, os.Args[1:], &console{in: os.Stdin, out: os.Stdout, err: os.Stderr, env: os.Environ()})
	stop()
	os.Exit(code)
}
