package table

import (
	"strconv"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (p *page) state(s *report.State) {
	p.heading("State", text.StateHeadline(s))
	p.paragraph(2, plain, text.StateOrigin(s))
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
	p.heading("Secrets", text.SecretsHeadline(secrets))
	columns := []column{{title: "OBJECT", most: 46, whole: true}, {title: "PATH"}, {title: "KNOWN BY", most: 8}}
	grid(p, columns, secrets, func(s report.Secret) row {
		return row{cells: cells(text.Object(s.Address, s.Deposed), s.Path, string(s.Reason))}
	})
}
