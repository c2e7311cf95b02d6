package section

import (
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

var harmWords = map[report.Harm]string{
	report.Rollback:     "the state was rolled back",
	report.Conflict:     "the state was changed under the same serial",
	report.OtherLineage: "a state of another lineage took its place",
	report.Emptied:      "the state was emptied",
	report.Shrunk:       "the state lost more than half of its instances",
	report.Deleted:      "the state was deleted",
	report.Damaged:      "the state was overwritten with what is no state",
}

func incident(v View) []Section {
	if v.Timeline == nil || v.Timeline.Incident == nil || v.Timeline.LastGood == nil {
		return nil
	}
	i := v.Timeline.Incident
	facts := Facts{describeWrite("bad write", i.Write), describeWrite("last good", *v.Timeline.LastGood)}
	if i.EarlierGood != nil {
		earlier := describeWrite("take care", *i.EarlierGood)
		earlier.Tone = Warning
		earlier.Content = "that version follows an earlier bad write that was never undone. The last good one before that is " + earlier.Content
		facts = append(facts, earlier)
	}
	blocks := []Block{append(facts, when(i.Restore != nil, Facts{{Label: "next step", Content: "the commands that restore it are in the finding's fix"}})...)}
	if i.Compared {
		blocks = append(blocks,
			account("Lost, compared with the last good version", i.Lost), account("Written since, which a restore drops", i.Since))
	}
	mayBeMeant := i.Kind == report.Emptied || i.Kind == report.Shrunk
	return []Section{{
		Name: NameIncident, Title: "Incident", Headline: harmWords[i.Kind] + when(mayBeMeant, ", unless a destroy or a split explains it"), Priority: Urgent, Prominent: true, Blocks: blocks,
		Lead: "A write made Terraform forget part of what it manages. Nothing was restored: the finding has the commands for that.",
	}}
}

func account(title string, c report.Changes) Section {
	headline := either(len(c.Objects)+len(c.Outputs) > 0, text.ChangesHeadline(c), "nothing")
	return Section{Title: title, Headline: headline, Prominent: true, Blocks: []Block{changes(c, Urgent)}}
}

func describeWrite(label string, w report.Write) Text {
	return Text{Label: label, Content: text.Join(", ",
		when(w.Serial != nil, "serial "+valueOr(w.Serial, "")), when(w.Version != "", "version "+w.Version),
		either(w.Time != "", w.Time, "time unknown"), when(w.Writer != "", "by "+w.Writer))}
}
