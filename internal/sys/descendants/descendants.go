// Package descendants finds and stops the processes that stem from one piece of work,
// by a marker in their environment.
package descendants

import (
	"os"
	"time"
)

// Variable holds the marker. Its value must be unique to the work.
const Variable = "TFSTRATA_SESSION"

// killWait is how long killed processes get to go.
const killWait = time.Second

// Signal signals every process that has the marker, however indirectly it was started.
// After a kill it waits for them to go, and catches any forked meanwhile.
func Signal(marker string, sig os.Signal) {
	deadline := time.Now().Add(killWait)
	for signalMarked(Variable+"="+marker, sig) && sig == os.Kill && time.Now().Before(deadline) {
		time.Sleep(killWait / 100)
	}
}
