// Package table renders a report for a terminal.
package table

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Options says how to render.
type Options struct {
	Colour bool
	// MaxRows limits each table and list. 0 is no limit.
	MaxRows int
	// Errors prints errors too, for output that is not read beside stderr.
	Errors bool
	// MinSeverity is the lowest that is written out, by default a warning. What is below it is counted.
	MinSeverity report.Severity
}

func (o Options) isCondensed() bool { return o.MinSeverity != report.Info }

// Variants is how many of the differing details of an error's cause are shown.
func (o Options) Variants() int {
	if o.isCondensed() {
		return mostVariants
	}
	return math.MaxInt
}

// Write renders a report.
func Write(w io.Writer, r *report.Report, options Options) error {
	p := &page{Options: options, command: r.Command}
	switch {
	case len(r.Stacks) != 1 || r.Shard != nil || len(r.Errors) > 0 || r.Command == "order" && r.Order != nil:
		p.fleet(r)
	case !options.Errors && p.hasOnlyErrors(r.Stacks[0]):
		return nil
	default:
		p.verdict(r.Status, r.Verdict) // which counts the skipped stacks too
		p.paragraph(0, faint, about(r.Stacks[0]))
		p.age(r)
		if options.Errors {
			p.sections(section.Messages("Errors", section.Failure, r.Stacks[0].Errors))
		}
		p.stack(r.Stacks[0])
	}
	p.sections(section.OfRun(r, section.Brief))
	if p.hasMore {
		p.WriteString("\n")
		p.paragraph(0, faint, "--min-severity info shows in full what is only counted here.")
	}
	if p.err != nil {
		return p.err
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) view(s *report.Stack) section.View {
	return section.View{Stack: s, Detail: section.Brief, Command: p.command, MaxRows: max(p.MaxRows, 0), Condensed: p.isCondensed()}
}

func (p *page) hasOnlyErrors(s *report.Stack) bool {
	return !s.Complete && len(s.Findings) == 0 && len(p.view(s).Sections()) == 0
}

func (p *page) verdict(status report.Status, verdict string) {
	p.paragraph(0, styles[section.StatusTones[status]], strings.ToUpper(string(status))+": "+verdict)
}

// stack writes what to act on, then what was asked for, then what was not checked, and last what is only information.
func (p *page) stack(s *report.Stack) {
	p.sections(p.view(s).New())
	t := p.triage(s)
	inventories, answers := split(p.view(s).Sections(), func(s section.Section) bool { return s.Inventory })
	for _, k := range t.listed {
		if k.rule != destroyRule || k.accepted || s.Destroy == nil {
			p.kind(k)
			continue
		}
		var order []section.Section
		order, answers = split(answers, func(s section.Section) bool { return s.Name == section.NameDestroyOrder })
		p.destroys(k, s.Destroy, order)
	}
	p.sections(answers)
	p.masked(t.masked)
	p.sections(section.Messages("Not checked", section.Urgent, s.NotChecked), p.view(s).Resolved())
	p.inventories(inventories)
	p.counted(t.counted)
	p.sections(section.Messages("Notes", section.Minor, s.Notes))
	p.hasMore = p.hasMore || p.isCondensed() && (len(t.counted) > 0 || slices.ContainsFunc(inventories, section.Section.HasContent))
}

// age warns of evidence that is older than the report.
func (p *page) age(r *report.Report) {
	if age := section.EvidenceAge(r); age != "" {
		p.paragraph(0, faint, age)
	}
}

func about(s *report.Stack) string {
	named := *s
	named.Workspace = ""
	about := "stack " + named.DisplayName()
	if s.Workspace != "" {
		about += ", workspace " + s.Workspace
	}
	if s.Binary != nil {
		about += ", " + s.Binary.Product + " " + s.Binary.Version
	}
	return about
}

// inventories writes the sections that only inform. Condensed, they stand together, each with its summary.
func (p *page) inventories(sections []section.Section) {
	if !p.isCondensed() || len(sections) == 0 {
		p.sections(sections)
		return
	}
	p.WriteString("\n")
	for _, s := range sections {
		p.paragraph(0, plain, text.Join(": ", s.Title, s.Headline))
		p.labelled(gap, gap, s.Summary)
	}
}
