package analysis

import (
	"cmp"
	"fmt"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
)

// sideFiles judges what lies beside the state. It matters most where the state
// itself is gone or damaged.
func (a analysis) sideFiles() {
	if lock := a.Disk.StateLock; lock != nil {
		a.find(rules.StaleLock.Finding("", report.Position{File: lock.File}, "%s has held the state lock since %s (operation %s, lock ID %s).",
			cmp.Or(lock.Who, "Someone"), cmp.Or(lock.Since, "an unknown time"), cmp.Or(lock.Operation, "unknown"), cmp.Or(lock.ID, "unknown")))
	}
	if a.Disk.Errored != nil {
		a.erroredState(a.Disk.Errored)
	}
	if a.Disk.Backup != nil {
		a.backup(a.Disk.Backup)
	}
	if a.StateSource == "pull" {
		a.note("A lock held in the backend cannot be seen without taking it, which `tfstrata drift --lock` does.")
	}
}

// placed reports whether the state's serial and lineage are known.
func (a analysis) placed() bool {
	s := a.State
	return s != nil && !s.Shown && (!s.Partial || s.Serial > 0 && s.Lineage != "")
}

// otherLineage gives the benefit of the doubt where either has none, as old states do.
func (a analysis) otherLineage(snapshot *evidence.Snapshot) bool {
	return snapshot.Lineage != a.State.Lineage && snapshot.Lineage != "" && a.State.Lineage != ""
}

func (a analysis) erroredState(errored *evidence.Snapshot) {
	finding := rules.ErroredState.Finding("", report.Position{File: errored.File}, "An apply could not save its state, and left it here. ")
	switch {
	case errored.Unreadable != "":
		finding.Message += "It cannot be read: " + errored.Unreadable + "."
	case !a.placed():
		finding.Message += fmt.Sprintf("It has serial %d.", errored.Serial)
	case a.otherLineage(errored):
		finding.Severity = report.Warning
		finding.Message += fmt.Sprintf("It has another lineage, %s, so it may belong to another workspace.", errored.Lineage)
	default:
		finding.Message += fmt.Sprintf("It has serial %d, and the state has %d.", errored.Serial, a.State.Serial)
		if errored.Serial < a.State.Serial {
			finding.Severity = report.Warning
		}
	}
	a.find(finding)
}

func (a analysis) backup(backup *evidence.Snapshot) {
	at := report.Position{File: backup.File}
	switch {
	case backup.Unreadable != "":
		a.gap("whether %s is newer than the state: %s", backup.File, backup.Unreadable)
	case a.State == nil:
		a.find(rules.BackupNewer.Finding("", at, "There is no state to read, but its backup has serial %d.", backup.Serial))
	case !a.placed():
		a.gap("whether %s, with serial %d, is newer than the state: the state's own serial is unknown", backup.File, backup.Serial)
	case a.otherLineage(backup):
		a.find(rules.BackupLineage.Finding("", at, "The backup has lineage %s, and the state has %s.", backup.Lineage, a.State.Lineage))
	case backup.Serial > a.State.Serial:
		a.find(rules.BackupNewer.Finding("", at, "The backup has serial %d, and the state only %d.", backup.Serial, a.State.Serial))
	}
}
