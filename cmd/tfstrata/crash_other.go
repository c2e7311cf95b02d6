//go:build !unix

package main

// abortOnCrash does nothing here, as a crash dump, which would hold secrets, cannot be turned off.
func abortOnCrash() {}
