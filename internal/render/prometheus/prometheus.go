// Package prometheus renders a report for the node exporter's textfile collector.
package prometheus

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/report"
)

// sample is one value of a gauge, with a further label if it has several.
type sample struct {
	label string
	value float64
}

// gauge gives the samples of one metric for a stack. What was not checked has
// none, rather than a zero that would read as clean.
type gauge struct {
	name, help string
	samples    func(*report.Stack) []sample
}

var gauges = []gauge{
	{"tfstrata_complete", "1 if all that was tried on the stack worked.", func(s *report.Stack) []sample {
		if s.Complete {
			return one(1)
		}
		return one(0)
	}},
	{"tfstrata_drift", "Changed attributes, by class.", driftByClass},
	{"tfstrata_pending_changes", "Objects that the next apply changes, by cause.", pendingByCause},
	{"tfstrata_findings", "Findings that are not accepted, by severity.", findingsBySeverity},
	{"tfstrata_accepted_findings", "Findings that an accept block covers.", func(s *report.Stack) []sample {
		_, accepted := s.Tally()
		return one(float64(accepted))
	}},
	{notChecked, "Things that the evidence could not show.", func(s *report.Stack) []sample { return one(float64(len(s.NotChecked))) }},
	{"tfstrata_duration_seconds", "How long the stack took.", func(s *report.Stack) []sample {
		if s.Run == nil {
			return nil
		}
		return one(s.Run.Seconds)
	}},
	{"tfstrata_last_success_timestamp_seconds", "When the stack's latest complete run started.", func(s *report.Stack) []sample {
		if s.Run == nil || s.Run.LastSuccess.IsZero() {
			return nil
		}
		return one(float64(s.Run.LastSuccess.Unix()))
	}},
}

func one(value float64) []sample { return []sample{{value: value}} }

func driftByClass(s *report.Stack) []sample {
	counts := map[drift.Class]int{}
	for _, entry := range s.Drift {
		counts[drift.Class(entry.Class)]++
	}
	return counted("class", counts, s.Drift != nil && s.Complete,
		drift.Unmasked, drift.Masked, drift.Unconfigured, drift.Computed, drift.Sibling, drift.Adopted, drift.Deleted, drift.Orphan, drift.UnknownClass)
}

func pendingByCause(s *report.Stack) []sample {
	counts := map[drift.Cause]int{}
	for _, entry := range s.Pending {
		counts[drift.Cause(entry.Cause)]++
	}
	return counted("cause", counts, s.Pending != nil && s.Complete, drift.CauseCode, drift.CauseDrift, drift.CauseInput, drift.CauseDependency, drift.CauseUnknown)
}

func findingsBySeverity(s *report.Stack) []sample {
	counts, _ := s.Tally()
	return counted("severity", counts, s.Complete, report.Info, report.Warning, report.Error)
}

// counted gives a sample for each kind. A zero has one only where all was checked.
func counted[Kind ~string](name string, counts map[Kind]int, checked bool, kinds ...Kind) (samples []sample) {
	for _, kind := range kinds {
		if checked || counts[kind] > 0 {
			samples = append(samples, sample{label(name, string(kind)), float64(counts[kind])})
		}
	}
	return samples
}

const notChecked = "tfstrata_not_checked"

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string {
	return name + `="` + escapes.Replace(strings.ToValidUTF8(value, "\uFFFD")) + `"`
}

// Write renders a report.
func Write(w io.Writer, r *report.Report) error {
	var b strings.Builder
	header := func(name, help string) { fmt.Fprintf(&b, "# HELP %s %s\n# TYPE %[1]s gauge\n", name, help) }
	command := label("command", r.Command)
	header("tfstrata_run_errors", "Failures of no single stack, such as an alert that was not delivered or a missing shard.")
	run := command
	if r.Shard != nil {
		run += "," + label("shard", strconv.Itoa(r.Shard.Index))
	}
	fmt.Fprintf(&b, "tfstrata_run_errors{%s} %d\n", run, len(r.Errors))
	header("tfstrata_skipped_stacks", "Stacks that were found and not run.")
	fmt.Fprintf(&b, "tfstrata_skipped_stacks{%s} %d\n", run, len(r.Unchecked()))
	header("tfstrata_run_status", "Always 1. The label is the status of the whole run.")
	fmt.Fprintf(&b, "tfstrata_run_status{%s,%s} 1\n", run, label("status", string(r.Status)))
	for _, g := range gauges {
		header(g.name, g.help)
		for _, stack := range r.Stacks {
			for _, s := range g.samples(stack) {
				labels := strings.TrimSuffix(strings.Join([]string{command, label("stack", stack.Name), label("workspace", stack.Workspace), s.label}, ","), ",")
				fmt.Fprintf(&b, "%s{%s} %s\n", g.name, labels, strconv.FormatFloat(s.value, 'f', -1, 64))
			}
		}
		// Every shard lists the same skipped stacks, and a series may stand in only one file.
		if g.name == notChecked && (r.Shard == nil || r.Shard.Index == 1) {
			for _, skipped := range r.Unchecked() {
				fmt.Fprintf(&b, "%s{%s,%s,%s} 1\n", notChecked, command, label("stack", skipped.Name), label("workspace", ""))
			}
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
