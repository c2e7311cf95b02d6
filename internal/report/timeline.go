package report

// Timeline is the history that a set of snapshots tells.
type Timeline struct {
	// Address, if any, is what the changes are narrowed to.
	Address  string    `json:"address,omitempty"`
	Lineages []Lineage `json:"lineages"`
	// Skipped counts the files that hold no state.
	Skipped int `json:"skipped"`
}

// Lineage is the snapshots of one history, by serial.
type Lineage struct {
	// Lineage is "" for the snapshots that record none.
	Lineage string `json:"lineage"`
	Steps   []Step `json:"snapshots"`
}

// Step is a snapshot, and the changes since the one before it in the list.
type Step struct {
	SnapshotInfo
	// Commit and Time, in RFC 3339, are set for a snapshot from git.
	Commit string `json:"commit,omitempty"`
	Time   string `json:"time,omitempty"`
	// Copies names the other files with the same serial and content.
	Copies []string `json:"copies,omitempty"`
	// Gap counts the serials between the snapshot before and this one.
	Gap uint64 `json:"gap,omitempty"`
	// Fork is set where the snapshot before has the same serial.
	Fork bool `json:"fork,omitempty"`
	// Present lists the objects that [Timeline.Address] follows which are in a
	// lineage's first snapshot already.
	Present []string `json:"present,omitempty"`
	Changes
}
