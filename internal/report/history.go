package report

import "time"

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

// Window is the period in which a change was made.
type Window struct {
	// CleanAt is the time of the last run that checked the stack's drift and did not see the change, if there was one.
	CleanAt time.Time `json:"clean_at,omitzero"`
	// DriftedBy is the time of the first run that saw it.
	DriftedBy time.Time `json:"drifted_by"`
}
