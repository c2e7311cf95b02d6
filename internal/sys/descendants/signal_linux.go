package descendants

import (
	"os"
	"strconv"
)

// environments yields the environment of each process that may be inspected.
func environments(yield func(pid int, environ []byte) bool) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if environ, err := os.ReadFile("/proc/" + entry.Name() + "/environ"); err == nil && !yield(pid, environ) {
			return
		}
	}
}
