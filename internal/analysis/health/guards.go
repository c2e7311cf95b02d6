package health

import (
	"cmp"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/shell"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

var staleLock = report.Define(report.Rule{
	ID: "stale-lock", Severity: report.Warning,
	Summary: "The state is locked, by a file beside a local one or in the backend's store.",
	Why:     "A run is under way, or one was killed. A killed apply may have made objects that state does not hold.",
	Fix:     "If that run has ended, look for objects that it left unrecorded, and delete the file.",
})

var digestMismatch = report.Define(report.Rule{
	ID: "digest-mismatch", Severity: report.Error,
	Summary: "The state in S3 is not the one whose digest the DynamoDB table records.",
	Why:     "Something other than Terraform wrote or deleted the object, and Terraform refuses to read it.",
	Fix:     "See what happened with `tfstrata timeline --backend`. If the state is the right one, delete the digest.",
})

// CheckGuards reports on the lock and the digest that guard a state.
func CheckGuards(c *pass.Context, disk evidence.Disk) {
	if lock := disk.StateLock; lock != nil {
		finding := c.Report(staleLock, "", config.Pos{File: lock.File}, "%s has held the state lock since %s (operation %s, lock ID %s).",
			cmp.Or(lock.Who, "Someone"), cmp.Or(lock.Since, "an unknown time"), cmp.Or(lock.Operation, "unknown"), cmp.Or(lock.ID, "unknown"))
		if lock.File == "" {
			finding.Fix = "If that run has ended, look for objects that it left unrecorded, and free the lock with `terraform force-unlock` or in the service."
		}
	}
	if disk.LockUnknown != "" {
		c.NotChecked("%s: %s", report.GapOfStateLock, strings.ReplaceAll(disk.LockUnknown, "\n", " "))
	}
	if disk.DropDigest != nil {
		finding := c.Report(digestMismatch, "", config.Pos{}, "The lock table has the digest of another state, so every Terraform command fails.")
		finding.Fix += "\n" + shell.Join(disk.DropDigest...)
	}
}
