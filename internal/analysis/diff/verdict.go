package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

var stateDeleted = report.Define(report.Rule{
	ID: "state-deleted", Severity: report.Error,
	Summary: "The state was deleted from its store, or overwritten with nothing.",
	Why:     "Terraform takes that for a new stack. Its objects still exist, unmanaged, and the next apply tries to create them all again.",
	Fix:     "Unless the stack was retired, restore the last version before the deletion.",
})

var stateDamaged = report.Define(report.Rule{
	ID: "state-damaged", Severity: report.Error,
	Summary: "A version in the store is not a state that can be read.",
	Why:     "An upload was cut short, or was of the wrong file. While that version is the current one, every Terraform command fails.",
	Fix:     "Restore the last version before it.",
})

var ruleOfHarm = map[report.Harm]*report.Rule{
	report.Rollback: serialRollback, report.Conflict: serialConflict, report.OtherLineage: lineageChanged,
	report.Emptied: stateShrunk, report.Shrunk: stateShrunk, report.Deleted: stateDeleted, report.Damaged: stateDamaged,
}

// judge reports each write that did harm, and works out the way back from the latest that still does.
func (c *timelineWriter) judge(writes []*write) {
	all, open := c.findIncidents(writes)
	var latest *incident
	for _, i := range open {
		// A state often shrinks on purpose, which must not hide what came before.
		if i.good != nil && (latest == nil || i.kind() != report.Shrunk || latest.kind() == report.Shrunk) {
			latest = i
		}
	}
	for _, i := range all {
		for _, w := range i.harmful {
			c.reportHarm(i, w, lastStateBefore(writes, w))
		}
		if i == latest {
			c.answer(i, writes, &c.Out.Findings[len(c.Out.Findings)-len(i.harmful)])
		}
	}
}

func lastStateBefore(writes []*write, w *write) *write {
	for _, earlier := range slices.Backward(writes[:slices.Index(writes, w)]) {
		if earlier.isState() {
			return earlier
		}
	}
	return nil
}

func (c *timelineWriter) reportHarm(i *incident, w, before *write) {
	// No apply does these, so the lock of one was just held in the same second.
	if harm := w.step.Harm; w.Version.Operation == "apply" && (harm == report.Rollback || harm == report.Conflict || !w.isState()) {
		w.step.Writer = ""
	}
	finding := c.Report(ruleOfHarm[w.step.Harm], "", config.Pos{}, "%s%s.", whatItDid(w, before), whenAndWho(w))
	if w.Version.Repeats != "" {
		finding.Message += " It is a copy of version " + w.Version.Repeats + "."
	}
	switch {
	case i.restoredBy == w:
		finding.Severity, finding.Fix = report.Info, "Nothing was lost by it."
	case i.restoredBy != nil:
		finding.Severity, finding.Fix = report.Warning, "Nothing is left to restore. Find out what made that write, so that it does not happen again."
		finding.Message += fmt.Sprintf(" It was undone by %s%s.", i.restoredBy.Name, whenAndWho(i.restoredBy))
	case i.good == nil:
		finding.Fix = "No state before it was read: look further back with --last, or for a copy elsewhere."
	default:
		finding.Fix = fmt.Sprintf("The last good state before it is %s, with serial %d.", i.good.Name, i.good.Serial)
	}
}

func whatItDid(w, before *write) string {
	name := strings.ToUpper(w.Name[:1]) + w.Name[1:]
	switch harm := w.step.Harm; {
	case harm == report.Rollback:
		return fmt.Sprintf("%s took the serial back from %d to %d", name, before.Serial, w.Serial)
	case harm == report.Conflict:
		return fmt.Sprintf("%s changed the content and kept the serial, %d", name, w.Serial)
	case harm == report.OtherLineage:
		return fmt.Sprintf("%s put lineage %q in the place of %q", name, w.Lineage, before.Lineage)
	case harm == report.Damaged:
		return fmt.Sprintf("%s cannot be read as a state (%s). It was written", name, w.Version.Why)
	case w.Version.Content == evidence.Empty:
		return name + " overwrote the state with an empty file"
	case harm == report.Deleted:
		return "The state was deleted"
	default:
		return fmt.Sprintf("%s took the managed instances from %d to %d", name, before.Managed, w.Managed)
	}
}

func whenAndWho(w *write) (text string) {
	if w.step.Time != "" {
		text += " at " + w.step.Time
	}
	if w.step.Writer != "" {
		text += ", by " + w.step.Writer
	}
	return text
}

// answer fills in the report's incident, and the fix of its first finding.
func (c *timelineWriter) answer(i *incident, writes []*write, finding *report.Finding) {
	out := &report.Incident{Kind: i.kind(), Write: i.harmful[0].report()}
	c.Out.Timeline.LastGood, c.Out.Timeline.Incident = new(i.good.report()), out
	if between := slices.Index(writes, i.harmful[0]) - slices.Index(writes, i.good) - 1; between > 0 {
		c.NotChecked("whether a later version than %s was good too: %s after it could not be read", i.good.Name, report.Count(between, "version"))
	}
	current := writes[len(writes)-1]
	out.Compared = c.account(i, current, out)
	if len(c.history.Errors) > 0 { // what was not read may be the restore, or a better version
		finding.Fix += " The commands to restore it are given once the run finishes."
		return
	}
	if out.Restore = restoreCommands(c.history.Backend, i.good, writes); out.Restore == nil {
		return
	}
	lead := "Restore it"
	if i.kind() == report.Emptied || i.kind() == report.Shrunk {
		lead = "Unless the objects were destroyed or handed over on purpose, restore it"
	}
	if c.history.Backend.Dir == "" {
		lead += " from the stack's folder and workspace"
	}
	then := ", then plan:"
	if len(out.Since.Objects) > 0 || !out.Compared && !slices.Contains(i.harmful, current) {
		then = ", then plan and import what was created since:"
	}
	finding.Fix += " " + lead + then + "\n" + strings.Join(out.Restore, " &&\n")
}

// account says what is lost, and what was written since. It reports false if it cannot.
func (c *timelineWriter) account(i *incident, current *write, out *report.Incident) bool {
	if !current.isState() && current.Version.Content != evidence.Unread {
		current = nil
	}
	fromGood, ok := c.compare(i.good, current)
	if !ok || i.left != nil && i.undone == nil {
		return false
	}
	out.Lost = c.changeWriter().changes(i.lostIn(fromGood))
	if current == nil {
		return true
	}
	since, ok := c.compare(i.left, current)
	out.Since = c.changeWriter().changes(placesIn(fromGood).of(cmp.Or(since, fromGood)))
	return ok
}
