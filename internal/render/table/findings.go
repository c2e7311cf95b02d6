package table

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// findings lists the findings that the tables of exposures, drift, destroys and pending changes do not show already.
func (p *page) findings(s *report.Stack) {
	inTables := map[string]bool{"destroy": p.command != "check", "pending-change": s.Pending != nil}
	for _, entry := range s.Drift {
		inTables[entry.Rule] = true
	}
	findings := slices.DeleteFunc(slices.Clone(s.Findings), func(f report.Finding) bool {
		return f.Leads() || inTables[f.Rule] && (f.Rule != "destroy" || f.Accepted == nil)
	})
	if len(findings) == 0 {
		return
	}
	p.heading("Findings")
	shown := findings[:p.shown(len(findings))]
	for i, f := range shown {
		p.paragraph(2, styles[section.SeverityTones[f.Severity]], text.Join("  ", string(f.Severity), f.Rule, f.Address, f.String()))
		if i+1 == len(shown) || !readAlike(f, shown[i+1]) {
			p.explanation(f)
		}
	}
	p.leftOut(len(findings) - len(shown))
}

// readAlike reports whether one explanation serves both findings.
func readAlike(a, b report.Finding) bool {
	return a.Rule == b.Rule && a.Message == b.Message && a.Fix == b.Fix &&
		slices.Equal(text.Standing(a.History, a.Accepted), text.Standing(b.History, b.Accepted))
}

func (p *page) explanation(f report.Finding) {
	p.paragraph(4, plain, f.Message)
	for _, line := range text.Standing(f.History, f.Accepted) {
		p.paragraph(4, faint, line)
	}
	fix, code, _ := strings.Cut(f.Fix, "\n")
	p.hanging("    Fix: ", plain, fix)
	p.verbatim(6, code)
}
