package table

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// WriteFix writes a patch to out and its account to aside. The account of a revert is what
// was asked for, so it goes to out, ahead of any patch: git passes over what stands there.
func WriteFix(out, aside io.Writer, fix *report.Fix, options Options) error {
	p := &page{Options: options}
	p.fix(fix)
	patch := fix.Patch
	if patch != "" && !fix.Proved {
		patch = "# Not proved, as " + fix.NotProved + ".\n" + patch
	}
	if fix.Mode == report.Revert {
		_, err := io.WriteString(out, text.Join("\n", p.String(), patch))
		return err
	}
	if _, err := io.WriteString(out, patch); err != nil {
		return err
	}
	_, err := io.WriteString(aside, p.String())
	return err
}

func (p *page) fix(fix *report.Fix) {
	tone := green
	if len(fix.Left()) > 0 || !fix.Proved {
		tone = yellow
	}
	p.paragraph(0, tone, fixVerdict(fix))
	p.paragraph(0, faint, text.Join(", workspace ", "stack "+cmp.Or(fix.Label, fix.Stack), fix.Workspace))
	p.fixEntries(map[report.FixMode]string{report.Adopt: "Adopted", report.IgnoreDrift: "Ignored", report.Revert: "To revert"}[fix.Mode], fix.Settled())
	if fix.Apply != "" {
		if fix.Patch == "" {
			p.title("Run")
		} else {
			p.title("Apply the patch below, and then run")
		}
		p.verbatim(2, fix.Apply)
		p.otherChanges(fix)
	}
	p.fixEntries("Left", fix.Left())
	notes := fix.Notes
	if len(fix.Outputs) > 0 {
		notes = append([]string{"These outputs follow at the next apply: " + report.List(fix.Outputs, 10) + "."}, notes...)
	}
	if fix.ApplyIn != "" && fix.ApplyIn != "." {
		notes = append([]string{"The stack is in no git repository. Apply the patch in " + fix.ApplyIn + "."}, notes...)
	}
	p.bullets("Not checked", fix.NotChecked)
	p.bullets("Notes", notes)
}

func fixVerdict(fix *report.Fix) string {
	settled, proof := len(fix.Settled()), ", proved by a plan"
	if !fix.Proved {
		proof = ", but not proved, as " + fix.NotProved
	}
	switch {
	case len(fix.Entries) == 0 && len(fix.NotChecked) > 0:
		return "No drift to settle in what was checked"
	case len(fix.Entries) == 0:
		return "No drift to settle"
	case settled == 0:
		return fmt.Sprintf("LEFT: none of %d can be settled by --%s", len(fix.Entries), fix.Mode)
	case settled < len(fix.Entries):
		return fmt.Sprintf("PARTLY SETTLED: %d of %d%s", settled, len(fix.Entries), proof)
	default:
		return fmt.Sprintf("SETTLED: %d of %[1]d%s", settled, proof)
	}
}

func (p *page) bullets(title string, lines []string) {
	if len(lines) > 0 {
		p.title(title)
	}
	for _, line := range lines {
		p.hanging("  - ", plain, line)
	}
}

func (p *page) fixEntries(title string, entries []report.FixEntry) {
	if len(entries) > 0 {
		p.title(title)
	}
	for _, entry := range entries {
		what := cmp.Or(entry.Path, "(deleted)")
		if entry.Mends {
			what = "ignore_changes = [" + entry.Path + "]"
		}
		p.hanging("  ", plain, text.Join(", in ", entry.Address+" "+what, strings.Join(entry.Files, " and ")))
		if !entry.Settled && entry.Drift != nil && entry.Drift.Exposes != "" {
			p.paragraph(6, red, entry.Drift.Exposes)
		}
		if entry.Why != "" {
			p.paragraph(6, faint, entry.Why)
		}
		if entry.Caution != "" {
			p.paragraph(6, yellow, "caution: "+entry.Caution)
		}
		if entry.ByHand {
			for _, step := range stepsByHand(entry.Drift) {
				p.paragraph(6, plain, step)
			}
		}
	}
}

// stepsByHand says what to do to the object itself.
func stepsByHand(entry *report.Drift) (steps []string) {
	where := "by hand, in " + entry.Path + " of " + cmp.Or(entry.ID, "the object")
	wanted := cmp.Or(entry.Code, entry.Recorded)
	if entry.Sensitive && len(entry.Details) == 0 {
		return []string{where + ": put the earlier value back"}
	}
	for _, d := range entry.Details {
		switch {
		case d.Removed == nil:
			steps = append(steps, where+": remove "+text.Join(" = ", d.Where, text.Value(d.Added)))
		case d.Added == nil:
			steps = append(steps, where+": add "+text.Join(" = ", d.Where, text.Value(d.Removed)))
		default:
			steps = append(steps, where+": set "+text.Join(" to ", d.Where, text.Value(d.Removed)))
		}
	}
	switch {
	case len(steps) > 0:
		return steps
	case wanted == nil || wanted.JSON == nil:
		return []string{where + ": remove " + text.Value(entry.Actual)}
	default:
		return []string{where + ": set " + text.Value(wanted)}
	}
}

func (p *page) otherChanges(fix *report.Fix) {
	if len(fix.AlsoChanges) == 0 && fix.Proved {
		p.title("That apply changes nothing else")
	} else if len(fix.AlsoChanges) > 0 {
		p.title("That apply would also")
	}
	for _, change := range fix.AlsoChanges {
		p.hanging("  - ", yellow, text.Join(": ", change.Action+" "+change.Address, strings.Join(change.Paths, ", ")))
	}
}
