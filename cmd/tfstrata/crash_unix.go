//go:build unix

package main

import (
	"runtime/debug"
	"syscall"
)

// abortOnCrash makes what no Go program can recover from, such as a lack of memory, end in
// SIGABRT. Go's own exit code for it is 2, which would pass for findings.
func abortOnCrash() {
	if syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}) == nil { // a core dump would hold secrets
		debug.SetTraceback("crash")
	}
}
