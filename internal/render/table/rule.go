package table

import (
	"fmt"
	"io"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Rules lists rules, each with its severity and summary.
func Rules(w io.Writer, all []*report.Rule) error {
	longest := 0
	for _, rule := range all {
		longest = max(longest, len(rule.ID))
	}
	var p page
	for _, rule := range all {
		p.hanging(fmt.Sprintf("%-*s  %-7s  ", longest, rule.ID, rule.Severity), plain, rule.Summary)
	}
	p.WriteString("\n`tfstrata explain RULE` says why a rule matters, and what to do.\n")
	_, err := io.WriteString(w, p.String())
	return err
}

// Rule writes the manual page of a rule.
func Rule(w io.Writer, rule *report.Rule) error {
	var p page
	p.paragraph(0, bold, fmt.Sprintf("%s (%s)", rule.ID, rule.Severity))
	p.paragraph(2, plain, rule.Summary)
	p.title("Why it matters")
	p.paragraph(2, plain, rule.Why)
	p.title("Fix")
	p.paragraph(2, plain, rule.Fix)
	if rule.Example != "" {
		p.title("Example")
		p.verbatim(2, rule.Example)
	}
	_, err := io.WriteString(w, p.String())
	return err
}
