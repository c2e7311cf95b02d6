package report

// Timeline is the history that a set of snapshots tells.
type Timeline struct {
	// Address, if any, is what the changes are narrowed to.
	Address  string    `json:"address,omitempty"`
	Lineages []Lineage `json:"lineages"`
	// Skipped counts the files that hold no state.
	Skipped int `json:"skipped"`
	// URL is set where the snapshots are the versions in a store. They are then in the order of
	// writing, in which a lineage may come back. LeftOut counts the older writes that were not read.
	URL     string `json:"url,omitempty"`
	LeftOut int    `json:"left_out,omitempty"`
	// LastGood and Incident are set where a write did harm that no later one has undone.
	LastGood *Write    `json:"last_good,omitempty"`
	Incident *Incident `json:"incident,omitempty"`
}

// Write names a version in a store.
type Write struct {
	// Serial is null where the version holds no state.
	Serial *uint64 `json:"serial"`
	// Version is its id in the store, or "" where it has none. URL is a target that names it.
	Version string `json:"version"`
	URL     string `json:"url,omitempty"`
	Time    string `json:"time,omitempty"`
	Writer  string `json:"writer,omitempty"`
}

// Incident is the latest write that did harm, and what has become of the state since.
type Incident struct {
	Kind  Harm  `json:"kind"`
	Write Write `json:"write"`
	// EarlierGood is set where the last good version itself follows an incident that was never undone. It is the one before that.
	EarlierGood *Write `json:"earlier_good,omitempty"`
	// Lost leads from the last good version to the current one, as far as that write is the cause.
	Lost Changes `json:"lost"`
	// Since is what later writes did, which a restore would undo.
	Since Changes `json:"since"`
	// Compared is false where those two could not be worked out, as for encrypted states.
	Compared bool `json:"compared"`
	// Restore holds shell commands, each to be run if the one before succeeded.
	Restore []string `json:"restore,omitempty"`
}

// Harm is what a write did that no ordinary apply does.
type Harm string

// The kinds of harm.
const (
	Rollback     Harm = "rollback"
	Conflict     Harm = "conflict" // the serial stayed, and the content did not
	OtherLineage Harm = "lineage"
	Emptied      Harm = "emptied"
	Shrunk       Harm = "shrunk" // more than half of the managed instances went
	Deleted      Harm = "deleted"
	Damaged      Harm = "damaged"
)

// Lineage is the snapshots of one history, by serial or in the order of writing.
type Lineage struct {
	// Lineage is "" for the snapshots that record none.
	Lineage string `json:"lineage"`
	Steps   []Step `json:"snapshots"`
}

// Step is a snapshot, and the changes since the one before it in the list.
type Step struct {
	SnapshotInfo
	// Commit is set for a snapshot from git, and VersionID for one from a store. Time, in RFC 3339, is theirs.
	Commit    string `json:"commit,omitempty"`
	VersionID string `json:"version_id,omitempty"`
	Time      string `json:"time,omitempty"`
	// Writer is who the store names, or who held its lock.
	Writer string `json:"writer,omitempty"`
	// Content is set for a version that was not compared: encrypted, deleted, empty, damaged or unread. Why explains the last two.
	Content string `json:"content,omitempty"`
	Why     string `json:"why,omitempty"`
	// Harm is what the write did, and Restores is set where it undid an earlier one's.
	Harm     Harm `json:"harm,omitempty"`
	Restores bool `json:"restores,omitempty"`
	// Repeats is the id of an earlier version with the very same bytes.
	Repeats string `json:"repeats,omitempty"`
	// Copies names the other files or versions with the same serial and content.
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
