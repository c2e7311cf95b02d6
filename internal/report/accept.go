package report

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
