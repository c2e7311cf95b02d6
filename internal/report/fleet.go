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

	// The rest is for merge. A report of format 1.0 lacks it.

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
func (c *Claim) Title() string { return Title(c.Stack, c.Workspace) }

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

// Identity stands for a real object without giving its id away.
type Identity struct {
	Address string `json:"address"`
	Digest  string `json:"digest"`
	// ByName is set where the id is only a name, which another account can use too.
	ByName bool `json:"by_name,omitempty"`
}
