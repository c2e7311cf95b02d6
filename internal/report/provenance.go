package report

import "time"

// Provenance says where the evidence on a stack came from.
type Provenance struct {
	// CapturedAt is when the evidence was gathered. A saved file among it may be older.
	CapturedAt  time.Time `json:"captured_at"`
	GitRevision string    `json:"git_revision,omitempty"`
	// GitDirty is set where the work tree differed from that revision.
	GitDirty bool `json:"git_dirty,omitempty"`
	// Bundle is the SHA-256 of the manifest, where the evidence is a bundle.
	Bundle   string   `json:"bundle,omitempty"`
	Evidence []Digest `json:"evidence"`
}

// Digest identifies one piece of evidence.
type Digest struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// EvidenceTime says when a piece of evidence came to be.
type EvidenceTime struct {
	// Piece is "plan", "refresh-only plan", "health assessment", "state", "lock file" or "code".
	Piece string `json:"piece"`
	// Side is "older" or "newer": a side of a diff, or the first or the last snapshot of a timeline.
	Side   string         `json:"side,omitempty"`
	Source EvidenceSource `json:"source"`
	// At is absent where nothing records it, as for a state file. Live evidence has it only where the stack has `run` or `provenance`.
	At time.Time `json:"at,omitzero"`
}

// EvidenceSource says whose time a piece of evidence has: that of the run which read it from the stack
// itself, that of a bundle's capture, or its own, as a saved plan or a stored version of a state does.
type EvidenceSource string

// The sources of evidence.
const (
	LiveEvidence    EvidenceSource = "live"
	BundledEvidence EvidenceSource = "bundle"
	SavedEvidence   EvidenceSource = "saved"
)

// DatedEvidence returns the stack's EvidenceTimes. A report of an earlier release has at most that of its bundle.
func (s *Stack) DatedEvidence() []EvidenceTime {
	if p := s.Provenance; s.EvidenceTimes == nil && p != nil && p.Bundle != "" {
		return []EvidenceTime{{Piece: "evidence", Source: BundledEvidence, At: p.CapturedAt}}
	}
	return s.EvidenceTimes
}

// OldestEvidence returns the piece with the earliest time, and its stack, which is nil if none has a time.
// The older side of a comparison does not count, as it is meant to be old.
func (r *Report) OldestEvidence() (stack *Stack, oldest EvidenceTime) {
	for _, s := range r.Stacks {
		for _, t := range s.DatedEvidence() {
			if t.Side != "older" && !t.At.IsZero() && (stack == nil || t.At.Before(oldest.At)) {
				stack, oldest = s, t
			}
		}
	}
	return stack, oldest
}
