package section

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
)

// describers lists the sections of a stack, in the order of the terminal. Each
// returns nothing for a stack whose report lacks its part.
var describers = []func(View) []Section{
	state,
	destroyOrder,
	providers,
	requirements,
	drift,
	events,
	pending,
	withMoves,
	reads,
	ignoreChanges,
	diff,
	incident,
	timeline,
	provenance,
}

// The names of the sections that a format treats in a way of their own.
const (
	NameChanges      = "Changes"
	NameDestroyOrder = "Destroy order"
	NameIgnoreRules  = "Ignore rules"
	NameIncident     = "Incident"
	NameProvenance   = "Provenance"
	NameProviders    = "Providers"
	NameReads        = "Reads"
	NameSecrets      = "Secrets"
	NameState        = "State"
	NameTimeline     = "Timeline"
)

// View is a stack as one format is to show it.
type View struct {
	*report.Stack
	Detail  Detail
	Command string
	// MaxRows is the terminal's limit on a list, or 0. The terminal itself applies it to rows.
	MaxRows int
	// Condensed is set where a terminal counts what is only information.
	Condensed bool
}

// Detail says how much a format has room for. Most sections need not ask.
type Detail int

// The levels of detail.
const (
	Brief    Detail = iota // a terminal
	Standard               // a pull-request comment
	Full                   // a page for an auditor
)

// Sections describes the stack, apart from its findings, errors and notes.
func (v View) Sections() (all []Section) {
	for _, describe := range describers {
		all = append(all, describe(v)...)
	}
	if v.Detail > Brief {
		slices.SortStableFunc(all, func(a, b Section) int { return int(a.Priority - b.Priority) })
	}
	return all
}
