package table

import (
	"fmt"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (p *page) state(s *report.State) {
	headline := "encrypted"
	if c := s.Counts; c != nil {
		headline = fmt.Sprintf("%d managed, %d data, %d tainted, %d deposed", c.Managed, c.Data, c.Tainted, c.Deposed)
	}
	if s.Partial {
		headline += " (partial: only what came before the damage)"
	}
	p.heading("State", headline)
	lineage := text.Or(s.Lineage, "unknown")
	if lineage == "" {
		lineage = "none"
	}
	by := "written"
	if s.Source == "show" {
		by = "shown"
	}
	p.paragraph(2, plain, fmt.Sprintf("serial %s, lineage %s, format %s, %s by %s",
		text.Or(s.Serial, "unknown"), lineage, text.Or(s.Version, "unknown"), by, text.Or(s.TerraformVersion, "an unknown version")))
	for _, by := range []struct {
		title   string
		tallies []report.Tally
	}{{"MODULE", s.ByModule}, {"PROVIDER", s.ByProvider}, {"TYPE", s.ByType}} {
		if len(by.tallies) > 0 {
			p.WriteString("\n")
		}
		columns := []column{{title: "MANAGED", most: 8}, {title: "DATA", most: 8}, {title: by.title, most: 78, whole: true}}
		grid(p, columns, by.tallies, func(t report.Tally) row {
			return row{cells: cells(strconv.Itoa(t.Managed), strconv.Itoa(t.Data), t.Name)}
		})
	}
	p.secrets(s.Secrets)
}

func (p *page) secrets(secrets []report.Secret) {
	if len(secrets) == 0 {
		return
	}
	p.heading("Secrets", "in plain text at "+report.Count(len(secrets), "place")+" in state")
	columns := []column{{title: "OBJECT", most: 46, whole: true}, {title: "PATH"}, {title: "KNOWN BY", most: 8}}
	grid(p, columns, secrets, func(s report.Secret) row {
		return row{cells: cells(text.Object(s.Address, s.Deposed), s.Path, string(s.Reason))}
	})
}
