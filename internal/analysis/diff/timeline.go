package diff

import (
	"fmt"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/compare"
)

// timelineWriter is the work on one timeline.
type timelineWriter struct {
	*pass.Context
	secrets *redact.Redactor
	history *evidence.History
	// address may be nil. Trails then stays empty, and otherwise has one for each lineage.
	address *selector.Selector
	trails  []*trail
	// last is the entry of the last step.
	last *evidence.Entry
}

// Timeline tells what each snapshot of a history did, or with an address, what
// it did to that.
func Timeline(history *evidence.History, secrets *redact.Redactor, address *selector.Selector) *report.Stack {
	c := &timelineWriter{Context: &pass.Context{Out: report.NewStack(history.Name)}, secrets: secrets, history: history, address: address}
	timeline := &report.Timeline{Lineages: []report.Lineage{}, Skipped: history.Skipped}
	c.Out.Timeline = timeline
	for step := range history.Steps {
		c.add(step)
	}
	c.rollbacks()
	c.Out.Errors, c.Out.NotChecked = append(c.Out.Errors, history.Errors...), append(c.Out.NotChecked, history.NotChecked...)
	switch {
	case len(timeline.Lineages) == 0:
		c.Out.Timeline = nil
		if len(c.Out.Errors) == 0 {
			c.Out.Errors = append(c.Out.Errors, fmt.Sprintf("no snapshot with a serial is among %s: give state files, or the folder that holds them",
				report.Count(history.Skipped+len(history.NotChecked), "file")))
		}
	case address != nil:
		c.narrow()
	}
	return c.Out
}

func (c *timelineWriter) add(step evidence.Step) {
	entry := report.Step{SnapshotInfo: snapshotInfo(step.Name, step.Newer), Commit: step.Commit, Copies: step.Copies}
	if step.Commit != "" {
		entry.Time = step.Time.Format(time.RFC3339)
	}
	if c.last == nil || c.last.Lineage != step.Lineage {
		c.startLineage(step)
	}
	lineage := &c.Out.Timeline.Lineages[len(c.Out.Timeline.Lineages)-1]
	diff := &compare.Diff{}
	if step.Older != nil {
		diff = compare.States(step.Older, step.Newer, c.history.Schemas)
		entry.Fork = step.Serial == c.last.Serial
		if entry.Fork && diff.Empty() { // the same content in another format
			original := &lineage.Steps[len(lineage.Steps)-1]
			original.Copies = slices.Concat(original.Copies, []string{step.Name}, step.Copies)
			return
		}
		entry.Gap = max(step.Serial-c.last.Serial, 1) - 1
		entry.Changes = changeWriter{value.NewShapes(c.history.Schemas), c.secrets}.changes(diff)
	}
	for _, anomaly := range diff.Anomalies {
		reportAnomaly(c.Context, anomaly, c.last.Name, step.Name, c.last.Summary, step.Summary)
	}
	if c.address != nil {
		c.trails[len(c.trails)-1].record(diff)
	}
	lineage.Steps, c.last = append(lineage.Steps, entry), step.Entry
}

func (c *timelineWriter) startLineage(step evidence.Step) {
	c.Out.Timeline.Lineages = append(c.Out.Timeline.Lineages, report.Lineage{Lineage: step.Lineage})
	if c.address != nil {
		c.trails = append(c.trails, newTrail(*c.address, step.Newer))
	}
	if step.Lineage == "" {
		c.NotChecked("whether the snapshots that record no lineage share a history")
	} else if c.last != nil && c.last.Lineage != "" {
		reportAnomaly(c.Context, compare.LineageChanged, c.last.Name, step.Name, c.last.Summary, step.Summary)
	}
}

// rollbacks needs the order in which snapshots were written, which only git records.
func (c *timelineWriter) rollbacks() {
	latest := map[string]*evidence.Entry{}
	for _, entry := range c.history.Entries {
		before := latest[entry.Committed]
		if before != nil && entry.Committed != "" && slices.Contains(compare.Judge(before.Summary, entry.Summary), compare.SerialRollback) {
			reportAnomaly(c.Context, compare.SerialRollback, before.Name, entry.Name, before.Summary, entry.Summary)
		}
		latest[entry.Committed] = entry
	}
}

// narrow keeps just the changes to the objects that were at the address.
func (c *timelineWriter) narrow() {
	c.Out.Timeline.Address = c.address.String()
	found := false
	for i, trail := range c.trails {
		found = trail.narrow(c.Out.Timeline.Lineages[i].Steps) || found
	}
	if !found {
		c.Out.Errors = append(c.Out.Errors, fmt.Sprintf("%s is in none of the snapshots: check the address with `tfstrata query '.[].address' FILE`", c.address))
	}
}
