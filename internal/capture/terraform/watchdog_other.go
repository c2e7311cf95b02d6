//go:build !linux

package terraform

func startWatchdog(_, _ string) (dismiss func()) { return func() {} }
