package section

import (
	"cmp"
	"time"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func provenance(v View) []Section {
	p := v.Provenance
	if v.Detail == Brief || v.Detail == Standard && (p == nil || len(p.Evidence) == 0) {
		return nil
	}
	var facts Facts
	add := func(label, content string) { facts = append(facts, Text{Label: label, Content: content}) }
	add("Stack", text.Join(", ", cmp.Or(v.Label, v.Name), when(v.Label != "", `run as "`+v.Name+`"`), when(v.Path != "" && v.Path != v.Label, "at "+v.Path+" in its repository")))
	add("Workspace", cmp.Or(v.Workspace, "not known"))
	if v.Binary != nil {
		add("Program run", v.Binary.Product+" "+v.Binary.Version)
	} else {
		add("Program run", "none: saved files were read")
	}
	times := each(v.DatedEvidence(), func(t report.EvidenceTime) Text { return Text{Label: pieceName(t), Content: evidenceTime(t)} })
	for _, t := range joinEqual(times) {
		add("Time of "+t.Label, t.Content)
	}
	headline := ""
	digests := Table{Title: "SHA-256 digests of the evidence", Columns: []Column{{Title: "Evidence", Width: 30}, {Title: "SHA-256"}}}
	if p != nil {
		headline = either(p.Bundle != "", "captured ", "read ") + p.CapturedAt.UTC().Format(time.DateTime+" MST")
		add("Git revision", cmp.Or(p.GitRevision, "not known")+when(p.GitDirty, ", with uncommitted changes"))
		digests.Rows = append(when(p.Bundle != "", []Row{row(plain("the bundle's manifest"), code(p.Bundle))}),
			each(p.Evidence, func(d report.Digest) Row { return row(code(d.Name), code(d.SHA256)) })...)
	}
	if run := v.Run; run != nil {
		add("Run", "started "+text.Time(run.StartedAt)+", "+report.Count(run.Attempts, "attempt")+
			when(!run.LastSuccess.IsZero(), "; last complete run "+text.Time(run.LastSuccess)))
	}
	if v.State != nil {
		add("State", stateOrigin(v.State))
	}
	if v.Plan != nil {
		add("Plan", report.Count(v.Plan.Changes, "change")+", made by "+valueOr(v.Plan.TerraformVersion, "an unknown version"))
	}
	return []Section{{
		Name: NameProvenance, Title: "Provenance", Headline: headline, Priority: Background, Blocks: []Block{facts, digests},
		Lead: "Where the evidence came from, so that it can be traced and the report made again.",
	}}
}
