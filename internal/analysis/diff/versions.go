package diff

import (
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/analysis/health"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/state/compare"
)

// write is one version in a store.
type write struct {
	*evidence.Entry
	step *report.Step
	// anomalies and touched tell how a state differs from the last one before it.
	anomalies []compare.Anomaly
	touched   places
}

// isState reports whether its serial and lineage are known.
func (w *write) isState() bool {
	return w.Version.Content == evidence.Readable || w.Version.Content == evidence.Encrypted
}

func (w *write) report() report.Write {
	return report.Write{Serial: w.step.Serial, Version: w.Version.ID, URL: w.Version.URL, Time: w.step.Time, Writer: w.step.Writer}
}

// versions writes the timeline of a store, which knows the order of writing.
func (c *timelineWriter) versions() {
	timeline, backend := c.Out.Timeline, c.history.Backend
	timeline.URL, timeline.LeftOut = backend.URL, backend.LeftOut
	var writes []*write
	for step := range c.history.Steps {
		writes = c.addVersion(writes, step)
	}
	c.judge(writes)
	health.CheckGuards(c.Context, backend.Disk)
	var readable []*report.Step
	var encrypted int
	for _, w := range writes {
		switch w.Version.Content {
		case evidence.Readable:
			readable = append(readable, w.step)
		case evidence.Encrypted:
			encrypted++
		default:
		}
	}
	c.noteStart(writes)
	if encrypted > 0 {
		c.NotChecked("what is in %s that OpenTofu encrypted: only serial and lineage can be read", report.Count(encrypted, "version"))
	}
	if c.address != nil && len(writes) > 0 {
		c.address.narrow(c.Out, c.trails, [][]*report.Step{readable})
	}
	timeline.Lineages = lineagesOf(writes)
}

// noteStart says where a store's history starts late, as after a migration or where old versions expire.
func (c *timelineWriter) noteStart(writes []*write) {
	switch isAll := len(writes) > 0 && c.history.Backend.LeftOut == 0 && len(c.history.NotChecked) == 0; {
	case !isAll || writes[0].Serial <= 1:
	case len(writes) == 1:
		c.NotChecked("the writes before serial %d: the store holds none of them, so they have expired or were made elsewhere", writes[0].Serial)
	default:
		c.Note("The store holds no version from before serial %d.", writes[0].Serial)
	}
}

func (c *timelineWriter) addVersion(writes []*write, step evidence.Step) []*write {
	w := &write{Entry: step.Entry, step: stepOf(step)}
	diff := &compare.Diff{}
	if step.Older != nil {
		diff = compare.States(step.Older, step.Newer, c.history.Schemas)
	}
	if n := len(writes) - 1; step.Older != nil && writes[n].Entry == c.last && w.Summary == c.last.Summary && diff.Empty() { // the same content in another format
		writes[n].step.Copies = slices.Concat(writes[n].step.Copies, []string{step.Name}, step.Copies)
		return writes
	}
	w.anomalies, w.touched = diff.Anomalies, placesIn(diff)
	if w.isState() && c.last != nil && (w.Version.Content == evidence.Encrypted || c.last.Version.Content == evidence.Encrypted) {
		w.anomalies = compare.Judge(compare.Summary{Lineage: c.last.Lineage, Serial: c.last.Serial}, compare.Summary{Lineage: w.Lineage, Serial: w.Serial})
	}
	if w.isState() {
		c.last = step.Entry
	}
	if step.Newer != nil {
		c.follow(step, diff, w.step, len(c.trails) == 0)
	}
	return append(writes, w)
}

func stepOf(step evidence.Step) *report.Step {
	version := step.Version
	out := &report.Step{
		SnapshotInfo: report.SnapshotInfo{Name: step.Name}, Commit: step.Commit, Copies: step.Copies,
		VersionID: version.ID, Content: string(version.Content), Why: version.Why, Repeats: version.Repeats, Writer: version.Writer,
	}
	if step.Newer != nil {
		out.SnapshotInfo = snapshotInfo(step.Name, step.Newer)
	} else if version.Content == evidence.Encrypted {
		out.Serial, out.Lineage = new(step.Serial), new(step.Lineage)
	}
	if version.Operation != "" {
		out.Writer += " (" + version.Operation + ")"
	}
	if step.Commit != "" {
		out.Time = step.Time.Format(time.RFC3339)
	} else if !step.Time.IsZero() {
		out.Time = step.Time.UTC().Format(time.RFC3339)
	}
	return out
}

// lineagesOf starts a new one at each change. What is no state stays with the one before it.
func lineagesOf(writes []*write) (lineages []report.Lineage) {
	hasState := false
	for _, w := range writes {
		if lineages == nil || w.isState() && hasState && w.Lineage != lineages[len(lineages)-1].Lineage {
			lineages = append(lineages, report.Lineage{})
		}
		lineage := &lineages[len(lineages)-1]
		if w.isState() {
			lineage.Lineage, hasState = w.Lineage, true
		}
		lineage.Steps = append(lineage.Steps, *w.step)
	}
	return lineages
}
