package webhook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Format is the shape of a message.
type Format string

// The formats.
const (
	Slack   Format = "slack"
	Teams   Format = "teams"
	Discord Format = "discord"
	JSON    Format = "json"
)

// Formats lists them all.
var Formats = []Format{Slack, Teams, Discord, JSON}

// jsonLimit is the most events in a JSON message.
const jsonLimit = 500

// Kind says what happened.
type Kind string

// The kinds of event, in the order in which a message lists them.
const (
	Failing   Kind = "failing"
	NewEvent  Kind = "new"
	Resolved  Kind = "resolved"
	Recovered Kind = "recovered"
)

var kinds = []Kind{Failing, NewEvent, Resolved, Recovered}

// Event is one piece of news. It holds names, and no value but in Exposes. The history
// stores those that were not delivered, so its fields are a stored format.
type Event struct {
	Kind      Kind            `json:"event"`
	At        time.Time       `json:"at"`
	Stack     string          `json:"stack"`
	Workspace string          `json:"workspace"`
	Rule      string          `json:"rule,omitempty"`
	Severity  report.Severity `json:"severity,omitempty"`
	Address   string          `json:"address,omitempty"`
	Path      string          `json:"path,omitempty"`
	// Exposes says in plain words what a new exposure is. It may name a port or a service.
	Exposes string `json:"exposes,omitempty"`
}

func (e Event) leads() bool {
	return e.Kind == NewEvent && report.Finding{Rule: e.Rule, Severity: e.Severity}.Leads()
}

// versionOf returns the lowest version of the JSON message that can hold some events.
func versionOf(events []Event) string {
	if slices.ContainsFunc(events, func(e Event) bool { return e.Exposes != "" }) {
		return "1.1"
	}
	return "1.0"
}

func message(format Format, events []Event) ([]byte, error) {
	// What matters most comes first, as the end may be cut.
	events = slices.Clone(events)
	slices.SortStableFunc(events, func(a, b Event) int {
		return cmp.Or(report.CompareLead(a.leads(), b.leads()), a.At.Compare(b.At),
			slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), b.Severity.Compare(a.Severity))
	})
	switch format {
	case Teams:
		return teamsMessage(events)
	case Discord:
		return discordMessage(events)
	case JSON:
		return jsonMessage(events)
	default:
		return slackMessage(events)
	}
}

func jsonMessage(events []Event) ([]byte, error) {
	shown := events[:min(len(events), jsonLimit)]
	return json.Marshal(struct {
		FormatVersion string  `json:"format_version"`
		Summary       string  `json:"summary"`
		Events        []Event `json:"events"`
		Omitted       int     `json:"omitted"`
	}{versionOf(shown), summary(events), shown, len(events) - len(shown)})
}

func summary(events []Event) string {
	counts := map[Kind]int{}
	for _, event := range events {
		counts[event.Kind]++
	}
	phrases := map[Kind]string{
		Failing: report.Count(counts[Failing], "stack") + " started failing", NewEvent: report.Count(counts[NewEvent], "new finding"),
		Resolved: fmt.Sprint(counts[Resolved], " resolved"), Recovered: report.Count(counts[Recovered], "stack") + " stopped failing",
	}
	var parts []string
	for _, kind := range kinds {
		if counts[kind] > 0 {
			parts = append(parts, phrases[kind])
		}
	}
	return strings.Join(parts, ", ")
}
