package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// fleet leads with one row for each stack, the worst first, and then shows those
// that have something to show.
func (p *page) fleet(r *report.Report) {
	p.paragraph(0, statusStyles[r.Status], strings.ToUpper(string(r.Status))+": "+r.Verdict)
	if r.Shard != nil {
		p.paragraph(0, faint, fmt.Sprintf("shard %d of %d", r.Shard.Index, r.Shard.Count))
	}
	stacks := text.WorstStacksFirst(r.Stacks)
	columns := []column{
		{title: "STATUS", most: 10}, {title: "STACK", most: 42, whole: true},
		{title: "ERRORS", most: 7}, {title: "WARNINGS", most: 8}, {title: "INFO", most: 7}, {title: "NOTE"},
	}
	p.WriteString("\n")
	grid(p, columns, stacks, func(s *report.Stack) row {
		count := func(severity report.Severity) string { return text.SeverityCount(s, severity) }
		return row{style: statusStyles[s.Status], cells: cells(
			string(s.Status), s.Title(), count(report.Error), count(report.Warning), count(report.Info), text.StackNote(s))}
	})
	if r.Command == "drift" || r.Command == "check" {
		stacks = slices.DeleteFunc(stacks, func(s *report.Stack) bool { return s.Status == report.StatusOK && len(s.Findings)+len(s.Resolved) == 0 })
	}
	limited(p, stacks, func(s *report.Stack) {
		p.rule()
		p.stack(s)
	})
	if len(r.Skipped)+len(r.Accepts) > 0 && len(stacks) > 0 {
		p.rule()
	}
}

func (p *page) rule() { p.WriteString("\n" + p.paint(faint, strings.Repeat("─", width)) + "\n") }

// aboutRun shows what belongs to no single stack.
func (p *page) aboutRun(r *report.Report) {
	if p.Errors {
		p.list("Errors", r.Errors)
	}
	var skipped []string
	for _, folder := range r.Skipped {
		skipped = append(skipped, folder.Name+": "+folder.Reason)
	}
	p.list("Skipped", skipped)
	p.list("Accept blocks to tidy up", text.StaleAccepts(r.Accepts))
}

func (p *page) resolved(findings []report.Finding) {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.Join(slices.DeleteFunc([]string{f.Rule, f.Address, f.Path}, isBlank), " "))
	}
	p.list("Resolved since the last run", lines)
}
