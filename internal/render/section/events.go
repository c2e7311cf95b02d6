package section

import (
	"fmt"
	"regexp"
	"time"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// mostUnattributed is how many entries with no event a terminal or a comment names.
const mostUnattributed = 4

var matchTones = map[report.Match]Tone{report.MatchValue: Good, report.MatchAttribute: Info}

func events(v View) []Section {
	search := v.EventSearch
	if search == nil {
		return nil
	}
	table := Table{Subject: "Object", Columns: []Column{{Title: "Match", Width: 11}, {Title: "When (UTC)", Width: 19}, {Title: "Who, what and from where", Address: true}}}
	found := 0
	for _, entry := range worstObjectsFirst(v.Drift, func(entry report.Drift) bool { return entry.Exposes != "" }) {
		found += min(len(entry.Events), 1)
		for _, event := range entry.Events {
			// Where room is short, only those that fit as well as the likeliest are shown.
			if v.Detail == Full || event.Match == entry.Events[0].Match {
				table.Rows = append(table.Rows, eventRow(entry, event, v.Detail))
			}
		}
	}
	most := either(v.Detail == Full, len(v.Drift), mostUnattributed)
	return []Section{{
		Name: "Who changed it", Title: "Who changed it", Priority: Urgent,
		Headline: text.Join(", ", text.Some(found, "found"), text.Some(len(search.NotFound), "not found in these logs"), text.Some(len(search.NotSearched), "not searched")),
		Lead:     "The calls in the cloud's audit logs that may have made each change, the likeliest first.",
		Blocks: []Block{table, join(
			when(found > 0, notes("Match: the call carries the new value, names the attribute, or only touches the object.")),
			unattributed("Not found in these logs", search.NotFound, most), unattributed("Not searched", search.NotSearched, most),
			each(search.Logs, eventLog),
			when(len(search.Logs) > 0, notes(either(search.Until.IsZero(),
				"The plan does not say when it was made, so calls after it count too.", "Calls after the plan of "+instant(search.Until)+" UTC do not count."))),
		)},
	}}
}

func eventRow(entry report.Drift, event report.Event, detail Detail) Row {
	origin := text.Join(" ", when(event.Source != "", "from "+event.Source), when(event.Via != "", "via "+event.Via))
	return Row{
		Subject:  join(code(text.Object(entry.Address, entry.Deposed)), either(entry.Path == "", plain("(deleted)"), code(entry.Path))),
		Priority: PriorityOf(entry.Severity, entry.Accepted),
		Cells: []Lines{
			badge(matchTones[event.Match], string(event.Match)), plain(instant(event.Time)),
			join(actor(event.Actor, detail), plain(text.Join(" ", event.Action, origin))),
		},
	}
}

// likeliestCaller names who may have made a change, where a call did more than touch the object.
func likeliestCaller(entry report.Drift) Lines {
	if len(entry.Events) == 0 || entry.Events[0].Match == report.MatchObject || entry.Events[0].Actor == "" {
		return nil
	}
	first := entry.Events[0]
	return Lines{{Label: "likely by", Content: personFirst(first.Actor) + ", at " + instant(first.Time) + " UTC", Kind: Code}}
}

func personFirst(actor string) string {
	return roleSession.ReplaceAllString(actor, "$3 as $2 in account $1")
}

// roleSession matches the ARN of a session, with its account, its role and its name.
var roleSession = regexp.MustCompile(`^arn:[\w-]+:sts::(\d+):assumed-role/([^/]+)/([^/]+)$`)

// actor puts the person first where an ARN is too long for a terminal's column, as those of single sign-on are.
func actor(name string, detail Detail) Lines {
	const room = 66
	switch {
	case name == "":
		return notes("the log names no caller")
	case detail == Brief && len(name) > room:
		return code(personFirst(name))
	default:
		return code(name)
	}
}

// unattributed gives a paragraph to each reason for which entries have no event.
func unattributed(title string, entries []report.Unattributed, most int) (paragraphs Lines) {
	for _, group := range GroupBy(entries, func(entry report.Unattributed) string { return entry.Why }) {
		places := each(group, func(entry report.Unattributed) string { return text.Join(" ", entry.Address, entry.Path) })
		paragraphs = append(paragraphs, Text{Content: text.Join(", as ", title, group[0].Why) + ": " + report.List(places, most)})
	}
	return paragraphs
}

func eventLog(log report.EventLog) Text {
	period := when(!log.From.IsZero(), fmt.Sprintf("from %s to %s UTC", instant(log.From), instant(log.To)))
	about := text.Join("; ",
		text.Join(" ", report.Count(log.Records, "record"), period),
		when(log.OtherFiles > 0, report.Count(log.OtherFiles, "other file")+" passed over"),
		when(log.More && log.Complete, "the service has more, which were not fetched"),
	)
	label := either(log.Complete, "Searched:", "Not read in full:")
	return Text{Label: label, Content: text.Join(" in ", log.Source, log.Region), Kind: Code, Tone: when(!log.Complete, Error), Details: plain(about)}
}

func instant(at time.Time) string { return at.UTC().Format(time.DateTime) }
