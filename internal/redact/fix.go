package redact

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
)

// ShowsChange reports whether what changed in an entry may be printed, even if other parts of its values may not.
func (r *Redactor) ShowsChange(entry report.Drift) bool {
	sides := []*report.Value{entry.Recorded, entry.Actual, entry.Code}
	for i, side := range sides {
		if side != nil {
			sides[i] = new(*side)
		}
	}
	entry.Details = slices.Clone(entry.Details)
	r.withhold(entry.Address, entry.Path, &entry.Sensitive, &entry.Details, sides...)
	return !entry.Sensitive || len(entry.Details) > 0
}

// IsSecretPlace reports whether a key in an address or a path holds a secret.
func (r *Redactor) IsSecretPlace(address, path string) bool {
	return r.Address(address) != address || r.path(path) != path
}

// Fix withholds the secrets in the account of a patch. The patch and the command have been
// made without any, and its drift entries are those of a report that is redacted apart.
func (r *Redactor) Fix(fix *report.Fix) {
	for i := range fix.Entries {
		entry := &fix.Entries[i]
		entry.Address, entry.Path, entry.Why, entry.Caution = r.Address(entry.Address), r.path(entry.Path), r.Text(entry.Why), r.Text(entry.Caution)
	}
	for i := range fix.AlsoChanges {
		change := &fix.AlsoChanges[i]
		change.Address = r.Address(change.Address)
		for j, path := range change.Paths {
			change.Paths[j] = r.path(path)
		}
	}
	for i, note := range fix.Notes {
		fix.Notes[i] = r.Text(note)
	}
}
