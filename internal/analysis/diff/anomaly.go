package diff

import (
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/compare"
)

var lineageChanged = report.Define(report.Rule{
	ID: "lineage-changed", Severity: report.Error,
	Summary: "A state of another lineage took the place of the earlier one.",
	Why:     "A state keeps its lineage for life. This one was made anew or belongs to another stack, so the objects of the earlier one may now be unmanaged.",
	Fix:     "Check the backend key and the workspace. If the state was lost or overwritten, restore the last snapshot of the earlier lineage before any apply.",
})

var serialRollback = report.Define(report.Rule{
	ID: "serial-rollback", Severity: report.Error,
	Summary: "The newer snapshot has a lower serial than the older one.",
	Why:     "An earlier snapshot was restored or pushed with -force. Terraform has forgotten what the applies since then made, and will make it again.",
	Fix:     "Restore the snapshot from before the rollback, or import the objects that only it holds. With diff, first check that you gave the older snapshot first.",
})

var serialConflict = report.Define(report.Rule{
	ID: "serial-conflict", Severity: report.Error,
	Summary: "Two snapshots have the same lineage and serial, and other content.",
	Why:     "Terraform raises the serial with every write. So one was edited by hand, or two runs started from one snapshot and each knows only its own changes.",
	Fix:     "Keep the snapshot that matches reality, import what only the other holds, and turn on state locking.",
})

var stateShrunk = report.Define(report.Rule{
	ID: "state-shrunk", Severity: report.Warning,
	Summary: "A state lost more than half of its managed instances.",
	Why:     "Unless they were destroyed or handed over on purpose, the objects still exist unmanaged, and the next apply tries to create them again.",
	Fix:     "If no destroy or split explains it, restore the earlier snapshot before any apply.",
})

// IsAnomaly reports whether a rule tells of one event between two snapshots.
func IsAnomaly(id string) bool {
	return id == lineageChanged.ID || id == serialRollback.ID || id == serialConflict.ID || id == stateShrunk.ID
}

func reportAnomaly(c *pass.Context, anomaly compare.Anomaly, olderName, newerName string, older, newer compare.Summary) {
	var nowhere config.Pos
	switch anomaly {
	case compare.LineageChanged:
		c.Report(lineageChanged, "", nowhere, "%s has lineage %q and %s has %q, so they do not share a history.", olderName, older.Lineage, newerName, newer.Lineage)
	case compare.SerialRollback:
		c.Report(serialRollback, "", nowhere, "The serial went back from %d in %s to %d in %s.", older.Serial, olderName, newer.Serial, newerName)
	case compare.SerialConflict:
		c.Report(serialConflict, "", nowhere, "%s and %s both have serial %d, and differ: a hand edit or a fork.", olderName, newerName, newer.Serial)
	default:
		c.Report(stateShrunk, "", nowhere, "The managed instances fell from %d in %s to %d in %s.", older.Managed, olderName, newer.Managed, newerName)
	}
}

// SinceLastRun returns the findings on how a state differs from the one that the last run saw.
func SinceLastRun(then, now compare.Summary) (findings []report.Finding) {
	find := func(rule *report.Rule, format string, args ...any) {
		findings = append(findings, rule.Finding("", report.Position{}, format, args...))
	}
	for _, anomaly := range compare.Judge(then, now) {
		switch anomaly {
		case compare.LineageChanged:
			find(lineageChanged, "The last run saw lineage %s, and this one %s.", then.Lineage, now.Lineage)
		case compare.SerialRollback:
			find(serialRollback, "The last run saw serial %d, and this one %d.", then.Serial, now.Serial)
		case compare.SerialConflict:
			find(serialConflict, "Serial %d has other content than in the last run.", now.Serial)
		case compare.Shrunk:
			find(stateShrunk, "The last run saw %d managed instances, and this one %d.", then.Managed, now.Managed)
		}
	}
	return findings
}
