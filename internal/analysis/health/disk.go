package health

import (
	"fmt"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

var erroredState = report.Define(report.Rule{
	ID: "errored-state", Severity: report.Error,
	Summary: "An apply could not save its state, and left it in errored.tfstate.",
	Why:     "That file is the only record of what the apply did. Another apply starts from the older state and forks the history.",
	Fix:     "Compare the two with `tfstrata diff`. Then run `terraform state push errored.tfstate`, or delete the file if it is obsolete.",
})

var backupNewer = report.Define(report.Rule{
	ID: "backup-newer", Severity: report.Warning,
	Summary: "The .backup file has a higher serial than the state, or the state is gone and the backup is not.",
	Why:     "A backup is the snapshot before the last write. So the state was overwritten with an older copy, or lost.",
	Fix:     "Copy the backup before the next write replaces it, and compare the two with `tfstrata diff`.",
})

var backupLineage = report.Define(report.Rule{
	ID: "backup-lineage", Severity: report.Warning,
	Summary: "The .backup file is of another lineage than the state.",
	Why:     "The state was started afresh or replaced with that of another stack. The backup's objects may still exist, unmanaged.",
	Fix:     "Copy the backup before the next write replaces it, and compare the two with `tfstrata diff`.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.State, Rank: 10, Needs: evidence.Needs{State: true, Integrity: true}, Run: checkSideFiles})
}

// checkSideFiles judges what lies beside the state. It matters most where the state
// itself is gone or damaged.
func checkSideFiles(c *pass.Context) {
	CheckGuards(c, c.Disk)
	if c.Disk.Errored != nil {
		checkErroredState(c, c.Disk.Errored)
	}
	if c.Disk.Backup != nil {
		checkBackup(c, c.Disk.Backup)
	}
	if (c.StateSource == "pull" || c.StateSource == "backend") && !c.Disk.LockAsked {
		c.Note("A lock held in the backend cannot be seen without taking it, which `tfstrata drift --lock` does.")
	}
}

// placed reports whether the state's serial and lineage are known.
func placed(c *pass.Context) bool {
	s := c.State
	return s != nil && !s.Shown && (!s.Partial || s.Serial > 0 && s.Lineage != "")
}

// otherLineage gives the benefit of the doubt where either has none, as old states do.
func otherLineage(c *pass.Context, snapshot *evidence.Snapshot) bool {
	return snapshot.Lineage != c.State.Lineage && snapshot.Lineage != "" && c.State.Lineage != ""
}

func checkErroredState(c *pass.Context, errored *evidence.Snapshot) {
	finding := c.Report(erroredState, "", config.Pos{File: errored.File}, "An apply could not save its state, and left it here. ")
	switch {
	case errored.Unreadable != "":
		finding.Message += "It cannot be read: " + errored.Unreadable + "."
	case !placed(c):
		finding.Message += fmt.Sprintf("It has serial %d.", errored.Serial)
	case otherLineage(c, errored):
		finding.Severity = report.Warning
		finding.Message += fmt.Sprintf("It has another lineage, %s, so it may belong to another workspace.", errored.Lineage)
	default:
		finding.Message += fmt.Sprintf("It has serial %d, and the state has %d.", errored.Serial, c.State.Serial)
		if errored.Serial < c.State.Serial {
			finding.Severity = report.Warning
		}
	}
}

func checkBackup(c *pass.Context, backup *evidence.Snapshot) {
	at := config.Pos{File: backup.File}
	switch {
	case backup.Unreadable != "":
		c.NotChecked("whether %s is newer than the state: %s", backup.File, backup.Unreadable)
	case c.State == nil:
		c.Report(backupNewer, "", at, "There is no state to read, but its backup has serial %d.", backup.Serial)
	case !placed(c):
		c.NotChecked("whether %s, with serial %d, is newer than the state: the state's own serial is unknown", backup.File, backup.Serial)
	case otherLineage(c, backup):
		c.Report(backupLineage, "", at, "The backup has lineage %s, and the state has %s.", backup.Lineage, c.State.Lineage)
	case backup.Serial > c.State.Serial:
		c.Report(backupNewer, "", at, "The backup has serial %d, and the state only %d.", backup.Serial, c.State.Serial)
	}
}
