package diff

import (
	"cmp"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/lockfile"
)

var hashesReplaced = report.Define(report.Rule{
	ID: "hashes-replaced", Severity: report.Error,
	Summary: "A provider's hashes were replaced while its version stayed.",
	Why:     "A release never changes, and init only adds hashes. The lock file now accepts another package under the same version: it was tampered with, or made anew on another platform or from a mirror.",
	Fix:     "Restore the earlier lock file, and add platforms with `terraform providers lock -platform=OS_ARCH`, which checks them against the registry.",
})

func diffLocks(c *pass.Context, older *lockfile.File) {
	c.Out.Diff = cmp.Or(c.Out.Diff, &report.Diff{})
	c.Out.Diff.Providers = []report.ProviderChange{}
	for _, change := range lockfile.Compare(older, c.Lock) {
		before, after := change.Before, change.After
		entry := report.ProviderChange{
			Address: change.Address, Action: string(change.Action), Before: before.Version, After: after.Version,
			HashesAdded: hashTexts(change.HashesAdded), HashesRemoved: hashTexts(change.HashesRemoved),
		}
		if before.Constraints != after.Constraints && before.Address == after.Address {
			entry.Constraints = &report.PropertyChange{Name: "constraints", Before: before.Constraints, After: after.Constraints}
		}
		c.Out.Diff.Providers = append(c.Out.Diff.Providers, entry)
		if change.Action == lockfile.HashesReplaced {
			c.Report(hashesReplaced, change.Address, config.Pos{File: c.LockName, Line: after.Line},
				"The version is still %s, but its hashes are not: %d went and %d came. Either the file was tampered with, or it was made anew for another platform.",
				after.Version, len(change.HashesRemoved), len(change.HashesAdded))
		}
	}
}

func hashTexts(hashes []lockfile.Hash) (texts []string) {
	for _, hash := range hashes {
		texts = append(texts, string(hash))
	}
	return texts
}
