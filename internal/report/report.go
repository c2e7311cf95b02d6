// Package report defines the JSON document that every command prints and every
// format renders. Its fields are a contract: add to them, rename nothing.
package report

import (
	"fmt"
	"time"
)

// The versions of the document. A new field raises the minor number, and readers
// accept every version with the same major number.
const (
	// FormatVersion is the earliest that is read.
	FormatVersion = "1.0"
	// LatestFormatVersion is the one that is written.
	LatestFormatVersion = "1.7"
)

// Stamp sets the report's FormatVersion. Every report can hold the fields of the latest.
func (r *Report) Stamp() { r.FormatVersion = LatestFormatVersion }

// Report is the whole document.
type Report struct {
	FormatVersion string `json:"format_version"`
	Command       string `json:"command"`
	Tool          string `json:"tfstrata_version,omitempty"`
	// CreatedAt is when the report is rendered. It stays out of the document, so that the same findings give the same bytes.
	CreatedAt time.Time `json:"-"`
	// Status and Verdict sum up all stacks.
	Status  Status `json:"status"`
	Verdict string `json:"verdict"`
	// Errors are those of no single stack, such as an alert that was not delivered.
	Errors  []string  `json:"errors,omitempty"`
	Shard   *Shard    `json:"shard,omitempty"`
	Stacks  []*Stack  `json:"stacks"`
	Skipped []Skipped `json:"skipped,omitempty"`
	Accepts []Accept  `json:"accepts,omitempty"`
	// Order is set for `order` on several stacks, and for any fleet in which one reads another.
	Order *StackOrder `json:"order,omitempty"`
}

// Stack is what was found in one workspace of one root module, or in one file.
// A section that is absent was not checked.
type Stack struct {
	Name      string `json:"name"`
	Workspace string `json:"workspace"`
	// Label is what to call the stack where Name is such as "." or an absolute path: its path in the repository, or its folder's name.
	Label string `json:"label,omitempty"`
	// KeepsName is set where the other stacks of the report make the label ambiguous.
	KeepsName bool `json:"-"`
	// Complete is false where something that was tried failed, as Errors says.
	Complete bool `json:"complete"`
	// Status and Verdict sum the stack up, for programs and for people.
	Status  Status   `json:"status"`
	Verdict string   `json:"verdict"`
	Errors  []string `json:"errors"`
	// NotChecked says what the evidence could not show.
	NotChecked []string `json:"not_checked"`
	Notes      []string `json:"notes,omitempty"`
	// Binary is the program that was run, if any.
	Binary *Binary `json:"binary,omitempty"`
	// Path is the root module's folder within its git repository, if any.
	Path       string      `json:"path,omitempty"`
	Provenance *Provenance `json:"provenance,omitempty"`
	// EvidenceTimes says how old each piece of the evidence is.
	EvidenceTimes []EvidenceTime `json:"evidence_times,omitempty"`

	State   *State   `json:"state,omitempty"`
	Plan    *Plan    `json:"plan,omitempty"`
	Destroy *Destroy `json:"destroy,omitempty"`
	Lock    *Lock    `json:"lock,omitempty"`
	Drift   []Drift  `json:"drift,omitzero"`
	Noise   *Noise   `json:"noise,omitempty"`
	Ignores []Ignore `json:"ignore_changes,omitzero"`
	Moves   []Move   `json:"moves,omitzero"`
	// EventSearch is absent unless audit logs were searched for the drift.
	EventSearch *EventSearch `json:"event_search,omitempty"`
	// WithMoves is absent unless a plan with the Moves was made.
	WithMoves *WithMoves `json:"with_moves,omitempty"`
	// Reads are the places where it takes something from another stack.
	Reads []Read `json:"reads,omitempty"`
	// Requirements are listed where the code alone is audited.
	Requirements []Requirement `json:"requirements,omitempty"`
	// Plans names those that the drift rests on: refresh-only, normal or assessment.
	Plans []string `json:"plans,omitempty"`
	// Pending accounts for every change in the normal plan, and PendingOutputs names the outputs that it changes.
	Pending        []Pending `json:"pending,omitzero"`
	PendingOutputs []string  `json:"pending_outputs,omitempty"`
	Diff           *Diff     `json:"diff,omitempty"`
	Timeline       *Timeline `json:"timeline,omitempty"`
	Findings       []Finding `json:"findings"`
	// Resolved holds the findings of the run before that are gone.
	Resolved []Finding `json:"resolved,omitempty"`

	Run *Run `json:"run,omitempty"`
	// Identities stand only in the report of a shard, for merge to compare.
	Identities []Identity `json:"identities,omitempty"`
}

// Binary names a build of Terraform or OpenTofu.
type Binary struct {
	Product string `json:"product"`
	Version string `json:"version"`
}

// Position is a line of code. File is relative to the root module.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// String returns file:line, or "" where there is no position.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Complete reports whether everything that was tried worked.
func (r *Report) Complete() bool {
	for _, stack := range r.Stacks {
		if !stack.Complete {
			return false
		}
	}
	return len(r.Errors) == 0
}

// Fails reports whether any finding, or with newOnly any new one, is at or above
// a severity and not accepted.
func (r *Report) Fails(threshold Severity, newOnly bool) bool {
	for _, stack := range r.Stacks {
		for _, finding := range stack.Findings {
			if finding.Counts(threshold) && (!newOnly || finding.History == nil || finding.History.Status == New) {
				return true
			}
		}
	}
	return false
}

// NewStack has empty lists where the JSON must not say null.
func NewStack(name string) *Stack {
	return &Stack{Name: name, Errors: []string{}, NotChecked: []string{}, Findings: []Finding{}}
}

// Fail records an error of no single stack, unless it is nil.
func (r *Report) Fail(err error) {
	if err != nil {
		r.Errors = append(r.Errors, err.Error())
	}
}
