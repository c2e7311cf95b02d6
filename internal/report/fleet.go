package report

import "time"

// Shard says which part of a fleet a report covers.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Fleet is a digest of the names of all stacks, the other shards' included.
	Fleet string `json:"fleet"`
}

// Skipped is a folder that looks like a stack and was not run.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Run says how the work on a stack went.
type Run struct {
	StartedAt time.Time `json:"started_at"`
	Seconds   float64   `json:"duration_seconds"`
	Attempts  int       `json:"attempts"`
	// LastSuccess is when the latest complete run started, as far as is known.
	LastSuccess time.Time `json:"last_success,omitzero"`
}

// Acceptance is the accept block that keeps a finding from failing a run.
type Acceptance struct {
	Reason string `json:"reason"`
	// Expires is the last day on which it holds, in UTC.
	Expires string `json:"expires,omitempty"`
	Position
}

// Accept says what became of an accept block.
type Accept struct {
	Acceptance
	Status  AcceptStatus `json:"status"`
	Matches int          `json:"matches"`
}

// AcceptStatus says whether an accept block did anything in a run.
type AcceptStatus string

// The statuses of an accept block.
const (
	AcceptUsed    AcceptStatus = "used"
	AcceptUnused  AcceptStatus = "unused"
	AcceptExpired AcceptStatus = "expired"
)

// Age is a finding's place in the history.
type Age struct {
	Status AgeStatus `json:"status"`
	Since  time.Time `json:"since"`
}

// AgeStatus compares a finding with the run before.
type AgeStatus string

// The statuses of a finding in the history.
const (
	New      AgeStatus = "new"
	Ongoing  AgeStatus = "ongoing"
	Resolved AgeStatus = "resolved"
)

// Identity stands for a real object without giving its id away.
type Identity struct {
	Address string `json:"address"`
	Digest  string `json:"digest"`
	// ByName is set where the id is only a name, which another account can use too.
	ByName bool `json:"by_name,omitempty"`
}

// Baseline is what the history remembers of a state. It is zero where the state
// could not be read.
type Baseline struct {
	// Absent is set where the backend was reached and holds no state.
	Absent  bool   `json:"-"`
	Lineage string `json:"lineage"`
	Serial  uint64 `json:"serial"`
	Digest  string `json:"digest"`
	Managed int    `json:"managed"`
}

// Title names a stack, with its workspace unless that is the default.
func (s *Stack) Title() string {
	if s.Workspace == "" || s.Workspace == "default" {
		return s.Name
	}
	return s.Name + " (" + s.Workspace + ")"
}
