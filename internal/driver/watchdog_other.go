//go:build !linux

package driver

func startWatchdog(_, _ string) (dismiss func()) { return func() {} }
