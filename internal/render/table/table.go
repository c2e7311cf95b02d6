// Package table renders a report for a terminal.
package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

// Options says how to render.
type Options struct {
	Colour bool
	// MaxRows limits each table and list. 0 is no limit.
	MaxRows int
	// Errors prints errors too, for output that is not read beside stderr.
	Errors bool
}

// Write renders a report.
func Write(w io.Writer, r *report.Report, options Options) error {
	p := &page{Options: options, command: r.Command}
	switch {
	case len(r.Stacks) != 1 || r.Shard != nil || len(r.Errors) > 0 || r.Command == "order" && r.Order != nil:
		p.Errors = true // in a fleet, each error belongs beside its stack
		p.fleet(r)
	case !options.Errors && p.hasOnlyErrors(r.Stacks[0]):
		return nil
	default:
		p.verdict(r.Status, r.Verdict) // which counts the skipped stacks too
		p.stack(r.Stacks[0], section.Exposures(r))
	}
	p.sections(section.Messages("Errors", section.Failure, r.Errors), section.OfRun(r, section.Brief))
	if p.err != nil {
		return p.err
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) view(s *report.Stack) section.View {
	return section.View{Stack: s, Detail: section.Brief, Command: p.command, MaxRows: max(p.MaxRows, 0)}
}

func (p *page) hasOnlyErrors(s *report.Stack) bool {
	return !s.Complete && len(s.Findings) == 0 && len(p.view(s).Sections()) == 0
}

func (p *page) verdict(status report.Status, verdict string) {
	p.paragraph(0, styles[section.StatusTones[status]], strings.ToUpper(string(status))+": "+verdict)
}

// stack writes the leading sections before the stack's own.
func (p *page) stack(s *report.Stack, leading []section.Section) {
	about := "stack " + s.Name
	if s.Workspace != "" {
		about += ", workspace " + s.Workspace
	}
	if s.Binary != nil {
		about += ", " + s.Binary.Product + " " + s.Binary.Version
	}
	p.paragraph(0, faint, about)
	p.sections(leading)
	if p.Errors {
		p.sections(section.Messages("Errors", section.Failure, s.Errors))
	}
	p.sections(p.view(s).Sections())
	p.findings(s)
	p.sections(p.view(s).Resolved(), section.Messages("Not checked", section.Urgent, s.NotChecked), section.Messages("Notes", section.Minor, s.Notes))
}

// fleet leads with the exposures and a row for each stack, and then shows the stacks that have something to show.
func (p *page) fleet(r *report.Report) {
	p.verdict(r.Status, r.Verdict)
	if r.Shard != nil {
		p.paragraph(0, faint, fmt.Sprintf("shard %d of %d", r.Shard.Index, r.Shard.Count))
	}
	p.sections(section.Exposures(r), section.StackOrder(r, section.Brief))
	// With the code alone there is nothing to say of a stack but its place.
	placesAlone := r.Command == "order" && !slices.ContainsFunc(r.Stacks, func(s *report.Stack) bool { return s.Destroy != nil || !s.Complete })
	if !placesAlone {
		p.section(section.Section{Blocks: []section.Block{section.Fleet(r.Stacks)}})
	}
	gaps, stacks := section.SharedGaps(r.Stacks)
	p.sections(gaps)
	stacks = slices.DeleteFunc(stacks, func(s *report.Stack) bool {
		isQuiet := len(s.Errors)+len(s.Findings)+len(s.Resolved)+len(s.NotChecked) == 0
		return isQuiet && (placesAlone || r.Command == "drift" || r.Command == "check")
	})
	divider := "\n" + p.paint(faint, strings.Repeat("─", width)) + "\n"
	limited(p, stacks, func(s *report.Stack) {
		p.WriteString(divider)
		p.verdict(s.Status, s.Verdict)
		p.stack(s, nil)
	})
	if len(r.Skipped)+len(r.Accepts) > 0 && len(stacks) > 0 {
		p.WriteString(divider)
	}
}
