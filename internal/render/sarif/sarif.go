// Package sarif renders the findings of a report as SARIF 2.1.0.
package sarif

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// The limits of GitHub's code scanning. It drops the results past the first, and refuses a log past the second.
const (
	mostResults      = 5000
	mostGzippedBytes = 10_000_000
)

// Write renders a report as one run. Resolved findings are left out: that is
// how code scanning learns that they are gone.
func Write(w io.Writer, r *report.Report) error { return write(w, r, mostGzippedBytes) }

func write(w io.Writer, r *report.Report, sizeLimit int) error {
	all := alerts(r)
	for room := min(len(all), mostResults); ; room = room * 3 / 4 {
		var log bytes.Buffer
		if err := sarif.NewReport().AddRun(newRun(r, all, room)).PrettyWrite(&log); err != nil {
			return err
		}
		log.WriteByte('\n')
		if room <= 1 || log.Len() <= sizeLimit || gzippedSize(log.Bytes()) <= sizeLimit {
			_, err := log.WriteTo(w)
			return err
		}
	}
}

func gzippedSize(content []byte) int {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(content) // a buffer takes all
	w.Close()
	return packed.Len()
}

// newRun has at most room results. Where that is too few, the last counts the rest.
func newRun(r *report.Report, all []alert, room int) *sarif.Run {
	run := sarif.NewRun().WithTool(sarif.NewTool().WithDriver(sarif.NewToolComponent().WithName("tfstrata")))
	if r.Tool != "" {
		run.Tool.Driver.WithVersion(r.Tool)
	}
	invoked := invocation(r)
	if len(all) > room {
		rest := leftOut(all[room-1:])
		all = append(slices.Clone(all[:room-1]), rest)
		invoked.AddToolExecutionNotification(notification(report.Warning, rest.Message))
	}
	run.AddInvocation(invoked)
	for _, a := range all {
		run.AddResult(a.result().WithRuleIndex(ruleIndex(run, a.Rule)))
	}
	return run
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

// ruleIndex adds a rule to the run on its first use, with the three texts that code scanning requires.
func ruleIndex(run *sarif.Run, id string) int {
	if i := run.GetRuleIndex(id); i >= 0 {
		return i
	}
	rule := findRule(id)
	run.AddRule(id).WithShortDescription(sarif.NewMultiformatMessageString().WithText(rule.Summary)).
		WithFullDescription(sarif.NewMultiformatMessageString().WithText(rule.Why)).
		WithHelp(sarif.NewMultiformatMessageString().WithText(text.Join("\n\n", rule.Why, "Fix: "+rule.Fix, rule.Example))).
		WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(level(rule.Severity)))
	return run.GetRuleIndex(id)
}

func notification(severity report.Severity, s string) *sarif.Notification {
	return sarif.NewNotification().WithLevel(level(severity)).WithMessage(message(s))
}

// invocation reports errors and what was not checked, so that a lack of results does not read as clean.
func invocation(r *report.Report) *sarif.Invocation {
	i := sarif.NewInvocation().WithExecutionSuccessful(r.Complete())
	notify := func(severity report.Severity, prefix string, texts ...string) {
		for _, s := range texts {
			i.AddToolExecutionNotification(notification(severity, prefix+s))
		}
	}
	notify(report.Error, "", r.Errors...)
	for _, stack := range r.Stacks {
		notify(report.Error, stack.Title()+": ", stack.Errors...)
		notify(report.Warning, stack.Title()+": not checked: ", stack.NotChecked...)
		notify(report.Info, stack.Title()+": ", stack.Notes...)
		if _, accepted := stack.Tally(); accepted > 0 {
			notify(report.Info, stack.Title()+": left out, as accepted: ", report.Count(accepted, "finding"))
		}
	}
	for _, folder := range r.Skipped {
		notify(report.Warning, folder.Name+": skipped: ", folder.Reason)
	}
	for _, accept := range r.Accepts {
		notify(report.Info, "The accept block at ", text.Accept(accept))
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
	s = braces.Replace(text.VisibleLines(s))
	if strings.Contains(s, "](") {
		s = brackets.Replace(s)
	}
	return sarif.NewTextMessage(s)
}
