package report

import "slices"

// FixFormatVersion is that of the document which `fix` prints. It is no [Report], and has versions of its own.
const FixFormatVersion = "1.0"

// FixMode is how drift is to be settled.
type FixMode string

// The modes.
const (
	Adopt       FixMode = "adopt"
	IgnoreDrift FixMode = "ignore"
	Revert      FixMode = "revert"
)

// Fix is what settles a stack's drift, and what is left of it.
type Fix struct {
	FormatVersion string  `json:"format_version"`
	Command       string  `json:"command"`
	Tool          string  `json:"tfstrata_version,omitempty"`
	Mode          FixMode `json:"mode"`
	Stack         string  `json:"stack"`
	Workspace     string  `json:"workspace"`
	// Label is that of [Stack], for the terminal.
	Label string `json:"-"`
	// Proved is set where a plan of a scratch copy bore out all that is settled. NotProved says why none was made.
	Proved    bool   `json:"proved"`
	NotProved string `json:"not_proved,omitempty"`
	// Entries has all that was chosen.
	Entries []FixEntry `json:"entries"`
	// Patch is a unified diff. Its paths start at the repository's root, or else in the folder ApplyIn.
	Patch   string `json:"patch"`
	ApplyIn string `json:"apply_in,omitempty"`
	// Apply is the shell command that reverts the drift, once the patch is in. AlsoChanges is all else that it does.
	Apply       string        `json:"apply,omitempty"`
	AlsoChanges []OtherChange `json:"also_changes,omitempty"`
	// Outputs names those to which the patch gives another value.
	Outputs    []string `json:"outputs,omitempty"`
	NotChecked []string `json:"not_checked"`
	Notes      []string `json:"notes,omitempty"`
}

// FixEntry is one attribute that drifted, one object that was deleted, or one entry of ignore_changes that cannot work.
type FixEntry struct {
	Address string `json:"address"`
	// Path is "" for the whole object. Where Mends is set, it is the entry of ignore_changes.
	Path    string `json:"path"`
	Mends   bool   `json:"mends,omitempty"`
	Settled bool   `json:"settled"`
	// Files are those of the patch that settle it, and Why says why it is left.
	Files []string `json:"files,omitempty"`
	Why   string   `json:"why,omitempty"`
	// Caution is what to know before the patch or the command is used.
	Caution string `json:"caution,omitempty"`
	// ByHand is set where only a change to the object itself undoes it. Drift says what that is.
	ByHand bool   `json:"by_hand,omitempty"`
	Drift  *Drift `json:"drift,omitempty"`
}

// OtherChange is a planned change that was not chosen.
type OtherChange struct {
	Address string   `json:"address"`
	Action  string   `json:"action"`
	Paths   []string `json:"paths,omitempty"`
}

// Left returns the entries that are not settled.
func (f *Fix) Left() []FixEntry {
	return slices.DeleteFunc(slices.Clone(f.Entries), func(e FixEntry) bool { return e.Settled })
}

// Settled returns the others.
func (f *Fix) Settled() []FixEntry {
	return slices.DeleteFunc(slices.Clone(f.Entries), func(e FixEntry) bool { return !e.Settled })
}
