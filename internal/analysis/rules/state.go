package rules

import "github.com/tfstrata/tfstrata/internal/report"

// The rules on whether a state, and what lies beside it, is sound.
var (
	DuplicateAddress = report.Define(report.Rule{
		ID: "duplicate-address", Severity: report.Error,
		Summary: "State holds two objects at one address.",
		Why:     "Terraform never writes that, so it comes from a hand edit or a merge. It refuses the file, or loses track of one object.",
		Fix:     "Restore an intact snapshot, or delete the wrong entry from a copy and push that with `terraform state push`.",
	})
	MixedKeys = report.Define(report.Rule{
		ID: "mixed-keys", Severity: report.Warning,
		Summary: "The instances of one resource have different kinds of key: none, a count index or a for_each key.",
		Why:     "A block has one kind, so the next apply destroys the instances of any other. A half-finished switch to for_each leaves this.",
		Fix:     "Give each instance with an old key a moved block.",
	})
	DanglingDependency = report.Define(report.Rule{
		ID: "dangling-dependency", Severity: report.Info,
		Summary: "An object records a dependency on a managed resource that has no object in state.",
		Why: "It is harmless where that resource has count = 0. After a move or `state rm` it means that the ordering is lost, " +
			"as Terraform passes over such an entry in silence.",
		Fix: "Apply once before deleting either block, so that the dependencies are recorded anew.",
	})
	SelfDependency = report.Define(report.Rule{
		ID: "self-dependency", Severity: report.Warning,
		Summary: "An object records a dependency on its own resource.",
		Why:     "The entry orders nothing. It is the trace of a hand edit or of a move onto a dependency, and the ordering that it stood for is lost.",
		Fix:     "Apply once, so that the dependencies are recorded anew.",
	})
	DependencyCycle = report.Define(report.Rule{
		ID: "dependency-cycle", Severity: report.Error,
		Summary: "The dependencies recorded in state form a cycle.",
		Why:     "Terraform finds no order in which to destroy or replace these objects together, and stops with \"Error: Cycle\".",
		Fix:     "Apply while the blocks are still in the code, so that the dependencies are recorded anew, or take the wrong entry out of state.",
	})
	LegacyProvider = report.Define(report.Rule{
		ID: "legacy-provider", Severity: report.Warning,
		Summary: "State names a provider without a namespace, as it did before Terraform 0.13.",
		Why:     "Current versions refuse such an address, guess its namespace, or leave its objects out of `state list`.",
		Fix:     "Run `terraform state replace-provider -- -/NAME NAMESPACE/NAME`, or apply once with Terraform 0.13.",
	})
	FailedCheck = report.Define(report.Rule{
		ID: "failed-check", Severity: report.Warning,
		Summary: "A check block or a condition failed, or could not be evaluated, in the run that wrote the state.",
		Why:     "A failed check block is only a warning in that run's log, and nobody sees it again.",
		Fix:     "Run `terraform plan` to see the message, and mend what it names.",
	})
	DuplicateObject = report.Define(report.Rule{
		ID: "duplicate-object", Severity: report.Warning,
		Summary: "Two addresses of one type own the same real object.",
		Why:     "Each apply can undo what the other block set, and destroying either address destroys the object of both.",
		Fix:     "Keep one, and let go of the other with a removed block that has destroy = false. Do not just delete its block.",
	})
	StaleLock = report.Define(report.Rule{
		ID: "stale-lock", Severity: report.Warning,
		Summary: "A lock-info file lies beside a local state.",
		Why:     "A run is under way, or one was killed. A killed apply may have made objects that state does not hold.",
		Fix:     "If that run has ended, look for objects that it left unrecorded, and delete the file.",
	})
	ErroredState = report.Define(report.Rule{
		ID: "errored-state", Severity: report.Error,
		Summary: "An apply could not save its state, and left it in errored.tfstate.",
		Why:     "That file is the only record of what the apply did. Another apply starts from the older state and forks the history.",
		Fix:     "Compare the two with `tfstrata diff`. Then run `terraform state push errored.tfstate`, or delete the file if it is obsolete.",
	})
	BackupNewer = report.Define(report.Rule{
		ID: "backup-newer", Severity: report.Warning,
		Summary: "The .backup file has a higher serial than the state, or has outlived it.",
		Why:     "A backup is the snapshot before the last write. So the state was overwritten with an older copy, or lost.",
		Fix:     "Copy the backup before the next write replaces it, and compare the two with `tfstrata diff`.",
	})
	BackupLineage = report.Define(report.Rule{
		ID: "backup-lineage", Severity: report.Warning,
		Summary: "The .backup file is of another lineage than the state.",
		Why:     "The state was started afresh or replaced with that of another stack. The backup's objects may still exist, unmanaged.",
		Fix:     "Copy the backup before the next write replaces it, and compare the two with `tfstrata diff`.",
	})
)
