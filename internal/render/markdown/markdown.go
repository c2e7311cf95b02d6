// Package markdown renders a report for a pull-request comment, a job summary or an issue.
package markdown

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// budget is how many bytes the parts may take. GitHub refuses a comment of more
// than 65,536 characters. The rest is for the count of what is left out, and for
// a line or two that a workflow adds.
const budget = 65_000

// Write renders a report.
func Write(w io.Writer, r *report.Report) error {
	_, err := io.WriteString(w, pageOf(r).fit(budget, func(s string) int { return len(s) }, "a comment"))
	return err
}

func pageOf(r *report.Report) *part {
	page := &part{priority: wrapper}
	head := page.add(section.Vital, paragraph("## "+status(r.Status)+": "+prose(r.Verdict)), "")
	about := code("tfstrata " + r.Command)
	if r.Shard != nil {
		about += fmt.Sprintf(", shard %d of %d", r.Shard.Index, r.Shard.Count)
	}
	page.sections(false, section.Exposures(r), section.Messages("Errors", section.Failure, r.Errors))
	page.sections(false, section.StackOrder(r, section.Standard))
	if len(r.Stacks) == 1 && len(r.Errors) == 0 {
		about += ", stack " + code(r.Stacks[0].DisplayName())
		page.stack(r.Command, r.Stacks[0], true)
	} else {
		page.table(section.Normal, section.Fleet(r.Stacks))
		gaps, stacks := section.SharedGaps(r.Stacks)
		page.sections(false, gaps)
		for _, s := range stacks {
			summary := status(s.Status) + " " + htmlCode(s.DisplayName()) + ": " + quoteTokens(s.Verdict, htmlCode)
			page.fold(wrapper, summary, false).stack(r.Command, s, false)
		}
	}
	page.sections(false, section.OfRun(r, section.Standard))
	head.opening += paragraph(text.Join("; ", about, prose(section.EvidenceAge(r))))
	return page
}

// stack puts what failed or was not checked first, and never folds it.
func (p *part) stack(command string, s *report.Stack, alone bool) {
	notChecked := promoted(alone, section.Urgent)
	view := section.View{Stack: s, Detail: section.Standard, Command: command}
	p.sections(alone, section.Messages("Errors", section.Failure, s.Errors), section.Messages("Not checked", notChecked, s.NotChecked))
	p.findings(promoted(alone, section.Normal), s.Findings)
	p.sections(alone, view.Resolved(), view.Sections(), section.Messages("Notes", section.Minor, s.Notes))
}

var marks = map[report.Status]string{
	report.StatusIncomplete: "⛔", report.StatusError: "❌", report.StatusWarning: "⚠️", report.StatusPartial: "❔", report.StatusOK: "✅",
}

// status shows an unknown status as incomplete, since merge reads reports from files that may hold anything.
func status(s report.Status) string {
	if marks[s] == "" {
		s = report.StatusIncomplete
	}
	return marks[s] + " " + strings.ToUpper(string(s))
}
