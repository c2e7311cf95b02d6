//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMebibytes returns the largest resident size of a process or any one of its children.
func peakMebibytes(process *os.ProcessState) float64 {
	peak := float64(process.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / (1 << 20)
	}
	return peak / (1 << 10)
}
