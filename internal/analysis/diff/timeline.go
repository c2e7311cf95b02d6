package diff

import (
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/compare"
)

// timelineWriter is the work on one timeline.
type timelineWriter struct {
	*pass.Context
	secrets *redact.Redactor
	history *evidence.History
	// address may be nil. Trails then stays empty, and otherwise has one for each run of states that are compared.
	address *Address
	trails  []*trail
	// last is the entry of the last state.
	last *evidence.Entry
}

// Timeline tells what each snapshot of a history did, or with an address, what
// it did to that.
func Timeline(history *evidence.History, secrets *redact.Redactor, address *Address) *report.Stack {
	c := &timelineWriter{Context: &pass.Context{Out: report.NewStack(history.Name)}, secrets: secrets, history: history, address: address}
	c.Out.Workspace, c.Out.Timeline = history.Workspace, &report.Timeline{Skipped: history.Skipped}
	if history.Backend != nil {
		c.versions()
	} else {
		c.snapshots()
	}
	c.Out.Errors, c.Out.NotChecked = slices.Insert(c.Out.Errors, 0, history.Errors...), append(c.Out.NotChecked, history.NotChecked...)
	if len(c.Out.Timeline.Lineages) > 0 {
		return c.Out
	}
	c.Out.Timeline = nil
	if len(c.Out.Errors) == 0 {
		c.Out.Errors = append(c.Out.Errors, fmt.Sprintf("no snapshot with a serial is among %s: give state files, the folder that holds them, or --backend for a stack's versions in its store",
			report.Count(history.Skipped+len(history.NotChecked), "file")))
	}
	return c.Out
}

// snapshots writes the timeline of files, by lineage and serial.
func (c *timelineWriter) snapshots() {
	var lineages [][]*report.Step
	for step := range c.history.Steps {
		if c.last == nil || c.last.Lineage != step.Lineage {
			c.startLineage(step)
			lineages = append(lineages, nil)
		}
		lineages[len(lineages)-1] = c.add(lineages[len(lineages)-1], step)
	}
	if lineages == nil {
		return
	}
	c.rollbacks()
	if c.address != nil {
		c.address.narrow(c.Out, c.trails, lineages)
	}
	for _, steps := range lineages {
		lineage := report.Lineage{Lineage: *steps[0].Lineage}
		for _, step := range steps {
			lineage.Steps = append(lineage.Steps, *step)
		}
		c.Out.Timeline.Lineages = append(c.Out.Timeline.Lineages, lineage)
	}
}

func (c *timelineWriter) add(lineage []*report.Step, step evidence.Step) []*report.Step {
	entry, diff := stepOf(step), &compare.Diff{}
	if step.Older != nil {
		diff = compare.States(step.Older, step.Newer, c.history.Schemas)
		entry.Fork = step.Serial == c.last.Serial
		if entry.Fork && diff.Empty() { // the same content in another format
			original := lineage[len(lineage)-1]
			original.Copies = slices.Concat(original.Copies, []string{step.Name}, step.Copies)
			return lineage
		}
		entry.Gap = max(step.Serial-c.last.Serial, 1) - 1
	}
	for _, anomaly := range diff.Anomalies {
		reportAnomaly(c.Context, anomaly, c.last.Name, step.Name, c.last.Summary, step.Summary)
	}
	c.follow(step, diff, entry, lineage == nil)
	c.last = step.Entry
	return append(lineage, entry)
}

// follow gives a step its changes, and adds them to the trail of the address.
func (c *timelineWriter) follow(step evidence.Step, diff *compare.Diff, out *report.Step, startsTrail bool) {
	c.address.focus(diff)
	if step.Older != nil {
		out.Changes = c.changeWriter().changes(diff)
	}
	if c.address == nil {
		return
	}
	if startsTrail {
		c.trails = append(c.trails, newTrail(c.address.objects, step.Newer))
	}
	c.trails[len(c.trails)-1].record(diff)
}

func (c *timelineWriter) changeWriter() changeWriter {
	return changeWriter{value.NewShapes(c.history.Schemas), c.secrets}
}

func (c *timelineWriter) startLineage(step evidence.Step) {
	if step.Lineage == "" {
		c.NotChecked("whether the snapshots that record no lineage share a history")
	} else if c.last != nil && c.last.Lineage != "" {
		reportAnomaly(c.Context, compare.LineageChanged, c.last.Name, step.Name, c.last.Summary, step.Summary)
	}
}

// rollbacks needs the order in which snapshots were written, which git records and files do not.
func (c *timelineWriter) rollbacks() {
	latest := map[string]*evidence.Entry{}
	for _, entry := range c.history.Entries {
		before := latest[entry.Committed]
		if entry.Committed == "" {
			c.NotChecked("the order of writing, which files do not record, so an old copy that was put back goes unseen: --backend and --git know it")
		} else if before != nil && slices.Contains(compare.Judge(before.Summary, entry.Summary), compare.SerialRollback) {
			reportAnomaly(c.Context, compare.SerialRollback, before.Name, entry.Name, before.Summary, entry.Summary)
		}
		latest[entry.Committed] = entry
	}
}
