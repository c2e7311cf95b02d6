package descendants

import (
	"os"

	"golang.org/x/sys/unix"
)

// environments yields the arguments and environment of each of the user's
// processes.
func environments(yield func(pid int, environ []byte) bool) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for _, process := range processes {
		pid := int(process.Proc.P_pid)
		if environ, err := unix.SysctlRaw("kern.procargs2", pid); err == nil && !yield(pid, environ) {
			return
		}
	}
}
