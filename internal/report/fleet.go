package report

import (
	"slices"
	"time"
)

// Shard says which part of a fleet a report covers.
type Shard struct {
	// Index counts from 1.
	Index int `json:"index"`
	Count int `json:"count"`
	// Fleet is a digest of the names of all stacks, the other shards' included.
	Fleet string `json:"fleet"`

	// The rest is for merge, and came with format 1.1.

	// Order holds each stack's place in the whole fleet.
	Order []int `json:"order,omitempty"`
	// Undecided names the accept blocks that matched nothing, and bear on a stack that did not finish.
	Undecided []Position `json:"undecided,omitempty"`
	// Settings is set where the shard had a settings file.
	Settings bool `json:"settings,omitempty"`
	// Claims are those of an audit, and with a history those of its earlier runs too.
	Claims []Claim `json:"claims,omitempty"`
	// RecordedAt is the time of this run in the history, if there is one.
	RecordedAt time.Time `json:"recorded_at,omitzero"`
}

// Claim is something in a stack that becomes a finding where another stack's claim
// of the same rule and key conflicts with it.
type Claim struct {
	Stack     string `json:"stack"`
	Workspace string `json:"workspace,omitempty"`
	// Rule is "" for the claim that the stack was run, which has a value if it did not finish.
	Rule   string   `json:"rule"`
	Key    string   `json:"key,omitempty"`
	Values []string `json:"values,omitempty"`
	// Address, Position, Severity and Accepted are those that the finding would have.
	Address  string      `json:"address,omitempty"`
	Severity Severity    `json:"severity,omitempty"`
	Accepted *Acceptance `json:"accepted,omitempty"`
	Position
	// First and Last count the runs back to the first and the last that made the claim. This run is 0.
	First int `json:"first,omitempty"`
	Last  int `json:"last,omitempty"`
	// Since is the time of the first of those, and Until that of the run after the last.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// Value returns the first of the claim's values, or "".
func (c *Claim) Value() string {
	if len(c.Values) == 0 {
		return ""
	}
	return c.Values[0]
}

// Title names the claim's stack.
func (c *Claim) Title() string { return (&Stack{Name: c.Stack, Workspace: c.Workspace}).Title() }

// Skipped is a folder that looks like a stack and was not run.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	// NoState is set where it is known to have no state, and so nothing to check. Any other makes the run partial.
	NoState bool `json:"no_state,omitempty"`
}

// Unchecked returns the skipped folders that may be stacks.
func (r *Report) Unchecked() []Skipped {
	return slices.DeleteFunc(slices.Clone(r.Skipped), func(s Skipped) bool { return s.NoState })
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

// Title names a stack, with its workspace unless that is the default.
func (s *Stack) Title() string {
	if s.Workspace == "" || s.Workspace == "default" {
		return s.Name
	}
	return s.Name + " (" + s.Workspace + ")"
}
