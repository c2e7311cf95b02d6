// Package sarif renders the findings of a report as SARIF 2.1.0.
package sarif

import (
	"io"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Write renders a report as one run. Resolved findings are left out: that is
// how code scanning learns that they are gone.
func Write(w io.Writer, r *report.Report) error {
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("tfstrata")))
	if r.Tool != "" {
		run.Tool.Driver.WithVersion(r.Tool)
	}
	run.AddInvocation(invocation(r))
	seen := map[*report.Stack]occurrences{}
	for _, stack := range r.Stacks {
		seen[stack] = occurrences{}
	}
	add := func(stack *report.Stack, finding report.Finding) {
		run.AddResult(result(stack, finding, seen[stack]).WithRuleIndex(ruleIndex(run, finding.Rule)))
	}
	for _, exposure := range report.Exposures(r.Stacks...) {
		add(exposure.Stack, exposure.Finding)
	}
	for _, stack := range r.Stacks {
		for _, finding := range stack.Findings {
			if !finding.Leads() {
				add(stack, finding)
			}
		}
	}
	if err := sarif.NewReport().AddRun(run).PrettyWrite(w); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func level(severity report.Severity) string {
	switch severity {
	case report.Info:
		return "note"
	case report.Warning:
		return "warning"
	default:
		return "error"
	}
}

// ruleIndex adds a rule to the run on its first use. A rule that this release
// does not know, from a newer report, gets only its id.
func ruleIndex(run *sarif.Run, id string) int {
	if i := run.GetRuleIndex(id); i >= 0 {
		return i
	}
	described := run.AddRule(id)
	if rule := report.FindRule(id); rule != nil {
		help := rule.Why + "\n\nFix: " + rule.Fix
		if rule.Example != "" {
			help += "\n\n" + rule.Example
		}
		described.WithShortDescription(sarif.NewMultiformatMessageString().WithText(rule.Summary)).
			WithFullDescription(sarif.NewMultiformatMessageString().WithText(rule.Why)).
			WithHelp(sarif.NewMultiformatMessageString().WithText(help)).
			WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(level(rule.Severity)))
	}
	return run.GetRuleIndex(id)
}

// invocation reports errors and what was not checked, so that a lack of results does not read as clean.
func invocation(r *report.Report) *sarif.Invocation {
	i := sarif.NewInvocation().WithExecutionSuccessful(r.Complete())
	notify := func(severity report.Severity, prefix string, texts ...string) {
		for _, s := range texts {
			i.AddToolExecutionNotification(sarif.NewNotification().WithLevel(level(severity)).WithMessage(message(prefix + s)))
		}
	}
	notify(report.Error, "", r.Errors...)
	for _, stack := range r.Stacks {
		notify(report.Error, stack.Title()+": ", stack.Errors...)
		notify(report.Warning, stack.Title()+": not checked: ", stack.NotChecked...)
		notify(report.Info, stack.Title()+": ", stack.Notes...)
	}
	for _, folder := range r.Skipped {
		notify(report.Warning, folder.Name+": skipped: ", folder.Reason)
	}
	for _, accept := range r.Accepts {
		if accept.Status != report.AcceptUsed {
			notify(report.Info, "The accept block at ", text.Accept(accept))
		}
	}
	return i
}

var (
	braces   = strings.NewReplacer("{", "{{", "}", "}}")
	brackets = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
)

// message keeps text as text. Even in a plain message, SARIF reads {0} as a
// placeholder and [a](b) as a link. Brackets are in most addresses, so they are
// escaped only where they could make a link.
func message(s string) *sarif.Message {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = text.Visible(line)
	}
	s = braces.Replace(strings.Join(lines, "\n"))
	if strings.Contains(s, "](") {
		s = brackets.Replace(s)
	}
	return sarif.NewTextMessage(s)
}
