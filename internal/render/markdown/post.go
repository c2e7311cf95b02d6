package markdown

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Comment renders a report in about as many characters as there is room for.
func Comment(r *report.Report, room int) string {
	return pageOf(r).fit(room, utf8.RuneCountInString, "a comment")
}

// CommentFooter ends a comment. Either part may be "".
func CommentFooter(key, logURL string) string {
	if key != "" {
		key = "Job " + code(key) + "."
	}
	return small(key, "tfstrata keeps this comment up to date.", writtenBy(logURL))
}

// Issue is the text of a stack's issue.
type Issue struct {
	// Stack has just the findings to act on.
	Stack   *report.Stack
	Command string
	// Reproduce is a command line, and LogURL the page of the run or "".
	Reproduce, LogURL string
}

// Report renders the verdict, the findings with their fixes, and the command that finds them again.
func (i Issue) Report(room int) string {
	worst, found := i.verdict()
	where := code(i.Stack.Title())
	if i.Stack.Title() == "." {
		where = "the root module"
	}
	page := i.page("## " + marks[worst] + " " + found + " in " + where)
	page.add(section.Vital, "Run the commands of a fix in the stack's folder. To check it again, from the root of the repository:\n\n"+fence("sh", i.Reproduce), "")
	return page.fit(room, utf8.RuneCountInString, "an issue") + "\n" + small(
		"tfstrata keeps this text up to date, and closes the issue when the stack is clean.",
		"To keep a finding as it is, give it an `accept` block in `.tfstrata.hcl`.", writtenBy(i.LogURL))
}

// Addition renders the findings of a run that could not check again what the issue reports, and says why not.
func (i Issue) Addition(why string, room int) string {
	worst, found := i.verdict()
	page := i.page("## " + marks[worst] + " Found since: " + found + "\n\nWhat stands above was not checked again, as " + prose(why) + ".")
	return page.fit(room, utf8.RuneCountInString, "an issue") + "\n" + small(writtenBy(i.LogURL))
}

func (i Issue) verdict() (worst report.Status, found string) {
	counts, _ := i.Stack.Tally()
	var parts []string
	for _, severity := range []report.Severity{report.Error, report.Warning} {
		if counts[severity] > 0 {
			parts = append(parts, report.Count(counts[severity], string(severity)))
		}
	}
	if counts[report.Info] > 0 {
		parts = append(parts, report.Count(counts[report.Info], "finding")+" for information")
	}
	worst = report.StatusWarning
	if counts[report.Error] > 0 {
		worst = report.StatusError
	}
	return worst, strings.Join(parts, " and ")
}

// page folds no finding, as they are all that an issue is for.
func (i Issue) page(heading string) *part {
	page := &part{priority: wrapper}
	page.add(section.Vital, paragraph(heading), "")
	page.sections(true, section.Messages("The check did not finish, so there may be more", section.Failure, i.Stack.Errors))
	page.groupByFix(i.Stack.Findings)
	page.sections(true, section.View{Stack: i.Stack, Detail: section.Standard, Command: i.Command}.Sections(),
		section.Messages("Not checked", section.Failure, i.Stack.NotChecked))
	return page
}

// Resolved renders a closed issue, which keeps the Markdown that it held.
func Resolved(s *report.Stack, earlier, logURL string) string {
	found := "nothing to act on"
	if len(s.NotChecked) > 0 {
		found += " in what it checked"
	}
	if len(s.Findings) > 0 {
		found += ", apart from findings that are accepted or below its threshold"
	}
	return "## " + marks[report.StatusOK] + " Resolved\n\nA later run found " + found + ". The issue is reopened if that changes.\n\n" +
		folded(earlier) + small(writtenBy(logURL))
}

// Duplicate renders an issue that is closed in favour of another.
func Duplicate(earlier string, kept int64) string {
	return fmt.Sprintf("Two runs opened an issue for this stack at once. #%d is the one that is kept up to date.\n\n", kept) + folded(earlier)
}

func folded(earlier string) string {
	return "<details><summary>What it reported</summary>\n\n" + earlier + "\n\n</details>\n\n"
}

func writtenBy(logURL string) string {
	if logURL == "" {
		return ""
	}
	return "Last changed by [this run](" + logURL + ")."
}

func small(sentences ...string) string {
	if line := text.Join(" ", sentences...); line != "" {
		return "<sub>" + line + "</sub>\n"
	}
	return ""
}
