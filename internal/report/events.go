package report

import "time"

// Event is a call that an audit log records. It never holds the call's parameters.
type Event struct {
	Time   time.Time `json:"time"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	// Source is the address that the call came from.
	Source string `json:"source,omitempty"`
	Via    string `json:"via,omitempty"`
	// Match is value, attribute or object.
	Match string `json:"match"`
}
