package descendants

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// watchdogName is the name under which this program is started as a watchdog.
const watchdogName = "tfstrata-watchdog"

// The check is in init so that it holds for any program that imports this package.
func init() {
	if len(os.Args) == 3 && os.Args[0] == watchdogName {
		watch(os.Args[1], os.Args[2])
	}
}

// StartWatchdog starts a process that cleans up after a session if this one dies
// without doing so, as on SIGKILL. The kernel then kills Terraform, but not the
// providers that it started. A session works without one, so failure is no error.
func StartWatchdog(marker, scratch string) (dismiss func()) {
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{watchdogName, marker, scratch}, Dir: "/", Env: []string{},
		// Out of reach of a signal to this process's group.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	// The command holds the pipe open until it is waited for.
	if _, err := cmd.StdinPipe(); err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // it was killed
	}
}

// watch waits for the end of standard input, which comes when the parent is gone.
func watch(marker, scratch string) {
	_, _ = io.Copy(io.Discard, os.Stdin) // an error means the same
	Signal(marker, os.Kill)
	_ = os.RemoveAll(scratch) // nobody is left to tell
	os.Exit(0)
}
