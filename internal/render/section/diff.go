package section

import (
	"fmt"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func diff(v View) (sections []Section) {
	d := v.Diff
	if d == nil {
		return nil
	}
	if d.Older != nil && d.Newer != nil {
		side := func(label string, s *report.SnapshotInfo) Text {
			return Text{Label: label, Content: snapshotOrigin(*s), Tone: Muted, Details: when(v.Detail == Full, code(s.Name))}
		}
		sections = append(sections, Section{
			Name: NameChanges, Title: "Diff", Headline: text.ChangesHeadline(d.Changes),
			Blocks: []Block{Facts{side("older", d.Older), side("newer", d.Newer)}, changes(d.Changes, Normal)},
		})
	}
	if d.Providers != nil {
		sections = append(sections, Section{
			Name: "Changes to providers", Title: "Providers", Blocks: []Block{changeTable("Provider", each(d.Providers, providerChange))},
			Headline: either(len(d.Providers) == 0, "no change", report.Count(len(d.Providers), "change")),
		})
	}
	return sections
}

// snapshotOrigin places a snapshot in its history, and names the Terraform that wrote it.
func snapshotOrigin(s report.SnapshotInfo) string {
	return fmt.Sprintf("serial %s, lineage %s, %d managed, written by %s",
		valueOr(s.Serial, "unknown"), lineageOf(s.Lineage), s.Managed, valueOr(s.TerraformVersion, "an unknown version"))
}

// changes lists the objects and the outputs that differ between two snapshots.
func changes(c report.Changes, priority Priority) Section {
	objects := each(c.Objects, func(o report.ObjectChange) Row {
		return changeRow(o.Action, text.Object(o.Address, o.Deposed), join(notes(text.ObjectNotes(o)...), each(o.Attributes, attributeChange)))
	})
	outputs := each(c.Outputs, func(o report.OutputChange) Row {
		change := o.AttributeChange
		change.Path = "value"
		hasValue := o.Sensitive || o.Before != nil || o.After != nil || len(o.Details) > 0
		return changeRow(o.Action, "output."+o.Path, when(hasValue, Lines{attributeChange(change)}))
	})
	return Section{Priority: priority, Blocks: []Block{changeTable("Object", objects), changeTable("Output", outputs)}}
}

func attributeChange(change report.AttributeChange) Text {
	return Text{Content: text.Whole.Attribute(change), Short: text.Short.Attribute(change), Kind: Value, Details: changeDetails(change.Details)}
}

func providerChange(change report.ProviderChange) Row {
	details := code(text.Join(" → ", when(change.Before != change.After, change.Before), change.After))
	if change.Constraints != nil {
		details = join(details, code(text.Property(*change.Constraints)))
	}
	removed := each(change.HashesRemoved, func(hash string) string { return "- " + hash })
	added := each(change.HashesAdded, func(hash string) string { return "+ " + hash })
	return changeRow(change.Action, change.Address, join(details, code(removed...), code(added...)))
}

var actionTones = map[string]Tone{
	"added": Good, "removed": Error, "hashes-replaced": Error, "replaced": Warning, "deposed": Warning, "downgraded": Warning,
}

func changeRow(action, address string, details Lines) Row {
	return row(badge(actionTones[action], action), code(address), details)
}

func changeTable(subject string, rows []Row) Table {
	return Table{Outline: true, Columns: []Column{{Title: "Change", Width: 10}, {Title: subject, Width: 30}, {Title: "Details"}}, Rows: rows}
}
