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
	Name string
	// Entries are in the order in which they were given: those from git, oldest first.
	Entries []*Entry
	// Steps yields the entries by lineage and serial, copies left out. Each is
	// read as it is needed, and is valid only until the next.
	Steps iter.Seq[Step]
	// Skipped counts the files that hold no state.
	Skipped int
	// Errors may grow while Steps runs.
	Errors, NotChecked []string
	Schemas            *tfjson.ProviderSchemas
}

// Entry is one snapshot of a [History].
type Entry struct {
	Name string
	// Committed (the path), Commit and Time are set for a snapshot from git.
	Committed, Commit string
	Time              time.Time
	// Summary has a Digest only where another entry has its lineage and serial.
	compare.Summary
	// Copies names the later entries with the same serial and content.
	Copies []string
	Source Source
}

// Step is an entry with its state, and the state before it in its lineage, if
// any. They hold the attributes of the objects that differ.
type Step struct {
	*Entry
	Older, Newer *state.State
}
