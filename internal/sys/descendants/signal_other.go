//go:build !linux && !darwin

package descendants

import "os"

// signalMarked finds nothing where the environments of other processes cannot
// be read. There, only terraform-exec's own signals end a command.
func signalMarked(string, os.Signal) bool { return false }
