package evidence

import (
	"io"
	"iter"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/compare"
)

// Source passes the same state to a reader, as often as it is called.
type Source func(read func(io.Reader) error) error

// History is the evidence on many snapshots of a state.
type History struct {
	Name, Workspace string
	// Label is that of a [Stack]. Times are those of the first and the last snapshot.
	Label string
	Times []Time
	// Backend is set where the entries are the versions in a store.
	Backend *Backend
	// Entries are in the order in which they were given: those from git or a store, oldest first.
	Entries []*Entry
	// Steps yields the entries by lineage and serial, or a store's in the order of writing, copies left out.
	// Each is read as it is needed, and is valid only until the next.
	Steps iter.Seq[Step]
	// Between returns the step from one entry to another, which has no Older if they are the same.
	// It reports false, and adds to Errors, if it fails.
	Between func(older, newer *Entry) (Step, bool)
	// Skipped counts the files that hold no state.
	Skipped int
	// Errors may grow while Steps runs.
	Errors, NotChecked []string
	Schemas            *tfjson.ProviderSchemas
}

// Entry is one snapshot of a [History].
type Entry struct {
	Name string
	// Committed (the path) and Commit are set for a snapshot from git, and Version for one from a store.
	Committed, Commit string
	Version           Version
	// Time is zero where neither tells it.
	Time time.Time
	// Summary has a Digest only where another entry has its lineage and serial.
	compare.Summary
	// Copies names the later entries with the same serial and content.
	Copies []string
	Source Source
}

// Step is an entry with its state, and the state before it in its lineage or its store, if
// any. They hold the attributes of the objects that differ. A version that is not [Readable] has neither.
type Step struct {
	*Entry
	Older, Newer *state.State
}
