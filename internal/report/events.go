package report

import "time"

// Event is a call that an audit log records. It never holds the call's parameters.
type Event struct {
	Time   time.Time `json:"time"`
	Actor  string    `json:"actor"`
	Action string    `json:"action"`
	// Source is the address that the call came from.
	Source string `json:"source,omitempty"`
	// Via is the kind of client, such as console, cli, sdk, service or terraform. The caller can forge it.
	Via   string `json:"via,omitempty"`
	Match Match  `json:"match"`
}

// Match says how closely a call fits a change: it carries the new value, names the attribute, or only touches the object.
type Match string

// The matches, from the closest down.
const (
	MatchValue     Match = "value"
	MatchAttribute Match = "attribute"
	MatchObject    Match = "object"
)

// EventSearch says which audit logs were searched for a stack's drift, and what they leave open.
type EventSearch struct {
	Logs []EventLog `json:"logs"`
	// Until is when the plan was made. Later calls do not count. It is absent where the plan does not say.
	Until time.Time `json:"until,omitzero"`
	// NotFound lists the drift for which these logs have no call. Someone made it all the same.
	NotFound []Unattributed `json:"not_found,omitempty"`
	// NotSearched lists the drift that has no events, and for which the search failed or is not possible.
	NotSearched []Unattributed `json:"not_searched,omitempty"`
}

// EventLog is one source of --events, or one region of the CloudTrail service.
type EventLog struct {
	Source string `json:"source"`
	Region string `json:"region,omitempty"`
	// Complete is false where reading it failed, as the report's errors say.
	Complete bool `json:"complete"`
	// From and To are the period that it covers: in files, from the first record to the last. They are absent where there is none.
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
	// Records counts reads and failed calls too.
	Records int `json:"records"`
	// OtherFiles counts the files of a folder that are no audit logs, such as digests.
	OtherFiles int `json:"other_files,omitempty"`
	// More is set where the service has further records, which were not fetched.
	More bool `json:"more,omitempty"`
}

// Unattributed is a drift entry with no events.
type Unattributed struct {
	Place
	// Why is absent where nothing more is known.
	Why string `json:"why,omitempty"`
}
