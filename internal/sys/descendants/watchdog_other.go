//go:build !linux

package descendants

// StartWatchdog does nothing: only Linux has a watchdog.
func StartWatchdog(_, _ string) (dismiss func()) { return func() {} }
