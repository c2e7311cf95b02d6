package table

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/rules"
)

// findings lists those that no table above has a row for.
func (p *page) findings(s *report.Stack) {
	inTables := map[string]bool{rules.Destroy.ID: p.command != "check"}
	for _, entry := range s.Drift {
		inTables[entry.Rule] = true
	}
	findings := slices.DeleteFunc(slices.Clone(s.Findings), func(f report.Finding) bool {
		return inTables[f.Rule] && (f.Rule != rules.Destroy.ID || f.Accepted == nil)
	})
	if len(findings) == 0 {
		return
	}
	p.heading("Findings", "")
	limited(p, findings, p.finding)
}

func (p *page) finding(f report.Finding) {
	title := slices.DeleteFunc([]string{string(f.Severity), f.Rule, f.Address, f.String()}, isBlank)
	p.paragraph(2, severityStyles[f.Severity], strings.Join(title, "  "))
	p.paragraph(4, plain, f.Message)
	for _, line := range text.Standing(f.History, f.Accepted) {
		p.paragraph(4, faint, line)
	}
	fix, code, _ := strings.Cut(f.Fix, "\n")
	p.hanging("    Fix: ", plain, fix)
	p.verbatim(6, code)
}
