package evidence

import "time"

// Time says when a piece of evidence came to be. Bundles store it as JSON.
type Time struct {
	Piece string `json:"piece"`
	// Side is [Older] or [Newer] where snapshots are compared.
	Side   string `json:"side,omitempty"`
	Source string `json:"source"`
	// At is zero where nothing records it.
	At time.Time `json:"at,omitzero"`
}

// The pieces that have a time.
const (
	StatePiece       = "state"
	RefreshOnlyPiece = "refresh-only plan"
	PlanPiece        = "plan"
	AssessmentPiece  = "health assessment"
	LockPiece        = "lock file"
	CodePiece        = "code"
)

// The sources of a piece. One that is Live was the stack's own when the run read it, and
// one that is Captured when a bundle was made. One that is Saved has a time of its own, or none.
const (
	Live     = "live"
	Captured = "bundle"
	Saved    = "saved"
)

// The sides of a comparison.
const (
	Older = "older"
	Newer = "newer"
)

// OnSide returns the times of one side of a comparison.
func OnSide(side string, times ...Time) (marked []Time) {
	for _, t := range times {
		t.Side = side
		marked = append(marked, t)
	}
	return marked
}
