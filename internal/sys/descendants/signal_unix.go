//go:build linux || darwin

package descendants

import (
	"bytes"
	"os"
	"syscall"
)

// signalMarked signals each process whose environment holds marker, and reports
// whether there was one. terraform-exec reveals no process id, and an orphaned
// provider has no parent to be found by.
func signalMarked(marker string, sig os.Signal) (found bool) {
	number, _ := sig.(syscall.Signal)
	for pid, environ := range environments {
		if !bytes.Contains(environ, []byte(marker+"\x00")) {
			continue
		}
		found = true
		// The group of a marked leader includes children with a clean environment.
		if group, err := syscall.Getpgid(pid); err == nil && group == pid {
			pid = -group
		}
		_ = syscall.Kill(pid, number) // it may have ended already
	}
	return found
}
