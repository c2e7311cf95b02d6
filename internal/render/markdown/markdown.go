// Package markdown renders a report for a pull-request comment or a job summary.
package markdown

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// room is for the parts, in bytes. GitHub refuses a comment of more than 65,536
// characters; the rest is for the count of what is left out, and for a line or
// two that a workflow adds.
const room = 65_000

// Write renders a report.
func Write(w io.Writer, r *report.Report) error {
	page := &part{rank: wrapper}
	head := page.add(vital, "## "+status(r.Status)+": "+prose(r.Verdict)+"\n\n", "")
	about := []string{code("tfstrata " + r.Command)}
	if r.Shard != nil {
		about = append(about, fmt.Sprintf("shard %d of %d", r.Shard.Index, r.Shard.Count))
	}
	page.sentences(failure, "Errors", r.Errors)
	if len(r.Stacks) == 1 && len(r.Errors) == 0 {
		about = append(about, "stack "+code(r.Stacks[0].Title()))
		stack{part: page, Stack: r.Stacks[0], alone: true}.fill()
	} else {
		fleet(page, r.Stacks)
	}
	aboutRun(page, r)
	head.opening += strings.Join(about, ", ") + "\n\n"

	page.keep(room)
	if n := page.leftOut(); n > 0 {
		head.opening += fmt.Sprintf("> **%s left out** to fit a comment, the least important first. `--format html` and `--format json` have everything.\n\n",
			report.Count(n, "item"))
	}
	var b strings.Builder
	page.write(&b)
	_, err := io.WriteString(w, strings.TrimRight(b.String(), "\n")+"\n")
	return err
}

var marks = map[report.Status]string{
	report.StatusIncomplete: "⛔", report.StatusError: "❌", report.StatusWarning: "⚠️", report.StatusPartial: "❔", report.StatusOK: "✅",
}

// status takes no word on trust, as merge reads reports from files.
func status(s report.Status) string {
	if marks[s] == "" {
		s = report.StatusIncomplete
	}
	return marks[s] + " " + strings.ToUpper(string(s))
}

// fleet leads with one row for each stack, the worst first.
func fleet(page *part, stacks []*report.Stack) {
	stacks = text.WorstStacksFirst(stacks)
	table := page.table("Status", "Stack", "Errors", "Warnings", "Info", "Note")
	for _, s := range stacks {
		table.row(rowRanks[s.Status], status(s.Status), code(s.Title()),
			text.SeverityCount(s, report.Error), text.SeverityCount(s, report.Warning), text.SeverityCount(s, report.Info), text.StackNote(s))
	}
	for _, s := range stacks {
		summary := status(s.Status) + " " + htmlCode(s.Title()) + ": " + quoteTokens(s.Verdict, htmlCode)
		stack{part: page.fold(wrapper, summary, false), Stack: s}.fill()
	}
}

var rowRanks = map[report.Status]rank{
	report.StatusIncomplete: vital, report.StatusError: vital, report.StatusWarning: severe, report.StatusPartial: urgent, report.StatusOK: overview,
}

// aboutRun shows what belongs to no single stack.
func aboutRun(page *part, r *report.Report) {
	skipped := page.list("Skipped")
	for _, folder := range r.Skipped {
		skipped.item(severe, code(folder.Name)+": "+prose(folder.Reason))
	}
	stale := page.list("Accept blocks to tidy up")
	for _, line := range text.StaleAccepts(r.Accepts) {
		stale.item(minor, prose(line))
	}
}
