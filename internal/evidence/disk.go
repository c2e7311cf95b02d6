package evidence

// Disk is what the files around the state and the lock file show. It is plain
// JSON and holds no attribute value, so it can be replayed on another machine.
// Its paths have slashes, and are relative to the stack where they lie within it.
type Disk struct {
	// StateLock is the lock that a local state's lock-info file records, or that a store holds.
	StateLock *StateLock `json:"state_lock,omitempty"`
	// LockAsked is set where the backend's store was asked for its lock, and LockUnknown says why it did not tell.
	LockAsked   bool   `json:"lock_asked,omitempty"`
	LockUnknown string `json:"lock_unknown,omitempty"`
	// DropDigest is set where the store records a digest that is not the state's. It is the words of a command that deletes that.
	DropDigest []string `json:"drop_digest,omitempty"`
	// Errored is the state that an apply could not write to its backend.
	Errored *Snapshot `json:"errored,omitempty"`
	Backup  *Snapshot `json:"backup,omitempty"`
	// Platform is that of the machine that looked for Packages, such as
	// linux_amd64. It is "" where none did.
	Platform string    `json:"platform,omitempty"`
	Packages []Package `json:"packages,omitempty"`
}

// StateLock says who locked a state. All but File are "" where it is unreadable.
type StateLock struct {
	// File is "" for a lock in a store.
	File      string `json:"file"`
	ID        string `json:"id,omitempty"`
	Who       string `json:"who,omitempty"`
	Operation string `json:"operation,omitempty"`
	// Since is a time in RFC 3339.
	Since string `json:"since,omitempty"`
}

// Snapshot places a state file in its history.
type Snapshot struct {
	File    string `json:"file"`
	Serial  uint64 `json:"serial"`
	Lineage string `json:"lineage"`
	// Unreadable says why serial and lineage are unknown, if they are.
	Unreadable string `json:"unreadable,omitempty"`
}

// Package is one copy of a provider at its locked version.
type Package struct {
	Provider string `json:"provider"`
	Version  string `json:"version"`
	Platform string `json:"platform"`
	Origin   Origin `json:"origin"`
	// Path is "" for a package of the private init, which is gone after the run.
	Path string `json:"path,omitempty"`
	// Hashes are recomputed: h1 for a folder, h1 and zh for a zip. There are
	// none where it could not be read, or is Damaged.
	Hashes []string `json:"hashes,omitempty"`
	// Damaged is set for what is no sound package at all, such as a broken zip.
	Damaged bool `json:"damaged,omitempty"`
}

// Origin says where a package was found.
type Origin string

// The origins.
const (
	Installed   Origin = "installed"
	PrivateInit Origin = "private-init"
	Mirror      Origin = "mirror"
)
