package rules

import "github.com/tfstrata/tfstrata/internal/report"

// The rules on what happened between two snapshots or two lock files.
var (
	LineageChanged = report.Define(report.Rule{
		ID: "lineage-changed", Severity: report.Error,
		Summary: "A state of another lineage took the place of the earlier one.",
		Why:     "A state keeps its lineage for life. This one was made anew or belongs to another stack, so the objects of the earlier one may now be unmanaged.",
		Fix:     "Check the backend key and the workspace. If the state was lost or overwritten, restore the last snapshot of the earlier lineage before any apply.",
	})
	SerialRollback = report.Define(report.Rule{
		ID: "serial-rollback", Severity: report.Error,
		Summary: "The newer snapshot has a lower serial than the older one.",
		Why:     "An earlier snapshot was restored or pushed with -force. Terraform has forgotten what the applies since then made, and will make it again.",
		Fix:     "Check that the older snapshot was given first. If so, restore the one with the highest serial, or import what it alone holds.",
	})
	SerialConflict = report.Define(report.Rule{
		ID: "serial-conflict", Severity: report.Error,
		Summary: "Two snapshots have the same lineage and serial, and other content.",
		Why:     "Terraform raises the serial with every write. So one was edited by hand, or two runs started from one snapshot and each knows only its own changes.",
		Fix:     "Keep the snapshot that matches reality, import what only the other holds, and turn on state locking.",
	})
	StateShrunk = report.Define(report.Rule{
		ID: "state-shrunk", Severity: report.Warning,
		Summary: "A state lost more than half of its managed instances.",
		Why:     "Unless they were destroyed or handed over on purpose, the objects still exist unmanaged, and the next apply tries to create them again.",
		Fix:     "If no destroy or split explains it, restore the earlier snapshot before any apply.",
	})
	HashesReplaced = report.Define(report.Rule{
		ID: "hashes-replaced", Severity: report.Error,
		Summary: "A provider's hashes were replaced while its version stayed.",
		Why:     "A release never changes, and init only adds hashes. The lock file now accepts another package under the same version: it was tampered with, or made anew on another platform or from a mirror.",
		Fix:     "Restore the earlier lock file, and add platforms with `terraform providers lock -platform=OS_ARCH`, which checks them against the registry.",
	})
)
