package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/state/compare"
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
	open = slices.DeleteFunc(open, (*incident).isRetirement)
	var latest *incident
	for _, i := range open {
		// A state often shrinks on purpose, which must not hide what came before.
		if i.good != nil && (latest == nil || i.kind() != report.Shrunk || latest.kind() == report.Shrunk) {
			latest = i
		}
	}
	answers := map[*incident]*report.Incident{}
	for _, i := range all {
		for _, w := range i.harmful {
			c.reportHarm(i, w, lastStateBefore(writes, w))
		}
		if slices.Contains(open, i) && i.good != nil && (i == latest || i.isFault()) {
			answers[i] = c.answer(i, writes, &c.Out.Findings[len(c.Out.Findings)-len(i.harmful)])
		}
	}
	if latest == nil {
		return
	}
	c.Out.Timeline.LastGood, c.Out.Timeline.Incident = new(latest.good.report()), answers[latest]
	if first := open[slices.IndexFunc(open, func(i *incident) bool { return answers[i] != nil })]; first != latest {
		answers[latest].EarlierGood = new(first.good.report())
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
	finding := c.Report(ruleOfHarm[w.step.Harm], "", config.Pos{}, "%s%s.", whatItDid(w, before), whenAndWho(w))
	if w.Version.Repeats != "" {
		finding.Message += " It is a copy of version " + w.Version.Repeats + "."
	}
	switch {
	case i.byApply:
		w.step.Harm = ""
		finding.Fix = fmt.Sprintf("An apply did that, so the objects were destroyed or handed over, and no restore brings them back. %s lists them.", capitalised(i.good.Name))
	case i.restoredBy == w || i.isRetirement():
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
	name := capitalised(w.Name)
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

func capitalised(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func whenAndWho(w *write) (text string) {
	if w.step.Time != "" {
		text += " at " + w.step.Time
	}
	if w.step.Writer != "" {
		text += ", by " + w.step.Writer
	}
	return text
}

// answer works out an incident that is open, and completes the fix of its first finding.
func (c *timelineWriter) answer(i *incident, writes []*write, finding *report.Finding) *report.Incident {
	out, backend := &report.Incident{Kind: i.kind(), Write: i.harmful[0].report()}, c.history.Backend
	if between := slices.Index(writes, i.harmful[0]) - slices.Index(writes, i.good) - 1; between > 0 {
		c.NotChecked("whether a later version than %s was good too: %s after it could not be read", i.good.Name, report.Count(between, "version"))
	}
	out.Compared = c.account(i, writes, out)
	if len(c.history.Errors) > 0 { // what was not read may be the restore, or a better version
		finding.Fix += " The commands to restore it are given once the run finishes."
		return out
	}
	out.Restore = restoreCommands(backend, i.good, writes)
	if backend.Dir == "" {
		finding.Fix += " In the stack's folder, `tfstrata timeline --backend` gives a restore through Terraform, under its lock."
	}
	if out.Restore == nil {
		return out
	}
	lead, then := "Restore it", ", then plan:"
	if !i.isFault() {
		lead = "Unless the objects were destroyed or handed over on purpose, restore it"
	}
	if backend.Dir == "" {
		lead += " there or by this upload"
	}
	if len(out.Since.Objects) > 0 || !out.Compared && !slices.Contains(i.harmful, writes[len(writes)-1]) {
		then = ", then plan and import what was created since:"
	}
	finding.Fix += " " + lead + then + "\n" + strings.Join(out.Restore, " &&\n")
	return out
}

// account says what is lost, and what was written since. It reports false if it cannot.
func (c *timelineWriter) account(i *incident, writes []*write, out *report.Incident) bool {
	current := writes[len(writes)-1]
	if !current.isState() && current.Version.Content != evidence.Unread {
		current = nil
	}
	fromGood, ok := c.compare(i.good, current)
	if !ok || i.left != nil && i.undone == nil {
		return false
	}
	lost, since := i.lostIn(fromGood), &compare.Diff{}
	if current != nil {
		if since, ok = c.compare(i.left, current); !ok {
			return false
		}
	}
	since = placesIn(fromGood).of(since)
	later, raced := placesIn(since), []compare.Object(nil)
	// What a bad write added in the same lineage is the work of an apply that raced, unless an old copy brought it back.
	lost.Objects = slices.DeleteFunc(lost.Objects, func(o compare.Object) bool {
		isWork := o.Action == compare.Added && i.left.Lineage == i.good.Lineage &&
			!slices.ContainsFunc(writes[:slices.Index(writes, i.harmful[0])], func(w *write) bool { return w.touched[placeOf(o.After)] })
		if isWork && !later[placeOf(o.After)] {
			raced = append(raced, o)
		}
		return isWork
	})
	since.Objects = slices.Concat(raced, since.Objects)
	out.Lost, out.Since = c.changeWriter().changes(lost), c.changeWriter().changes(since)
	return true
}
