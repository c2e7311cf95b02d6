package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

const (
	// mostVariants is how many details of one cause are shown, unless all is asked for.
	mostVariants = 3
	// mostQuiet is the number of stacks with nothing to say up to which each has a row.
	mostQuiet = 10
)

// fleet leads with the exposures, the errors and a row for each stack, and then shows the stacks that have something to show.
func (p *page) fleet(r *report.Report) {
	p.verdict(r.Status, r.Verdict)
	if r.Shard != nil {
		p.paragraph(0, faint, fmt.Sprintf("shard %d of %d", r.Shard.Index, r.Shard.Count))
	}
	p.age(r)
	p.sections(section.Exposures(r), section.Messages("Errors of the run", section.Failure, r.Errors))
	p.causes(section.Causes(r.Stacks))
	p.sections(section.StackOrder(r, section.Brief))
	// With the code alone there is nothing to say of a stack but its place.
	placesAlone := r.Command == "order" && !slices.ContainsFunc(r.Stacks, func(s *report.Stack) bool { return s.Destroy != nil || !s.Complete })
	if !placesAlone {
		p.roster(r.Stacks)
	}
	gaps, stacks := section.SharedGaps(r.Stacks)
	p.sections(gaps)
	onlyFindings := placesAlone || r.Command == "drift" || r.Command == "check"
	stacks = slices.DeleteFunc(stacks, func(s *report.Stack) bool {
		return p.isCondensed() && p.hasOnlyErrors(s) || onlyFindings && p.isQuiet(s)
	})
	divider := "\n" + p.paint(faint, strings.Repeat("─", width)) + "\n"
	limited(p, stacks, func(s *report.Stack) {
		p.WriteString(divider)
		p.verdict(s.Status, s.Verdict)
		p.paragraph(0, faint, about(s))
		p.stack(s)
	})
	if len(r.Skipped)+len(r.Accepts) > 0 && len(stacks) > 0 {
		p.WriteString(divider)
	}
}

// isQuiet reports whether a stack's row says all that is to be shown of its findings.
func (p *page) isQuiet(s *report.Stack) bool {
	t := p.triage(s)
	return len(t.listed)+len(t.masked)+len(s.Resolved)+len(s.NotChecked) == 0
}

// roster gives each stack a row. Many that are OK and have nothing to remark share a line.
func (p *page) roster(stacks []*report.Stack) {
	quiet, rest := split(stacks, func(s *report.Stack) bool {
		_, accepted := s.Tally()
		return s.Status == report.StatusOK && p.isQuiet(s) && accepted+len(s.Pending) == 0
	})
	if !p.isCondensed() || len(quiet) <= mostQuiet {
		quiet, rest = nil, stacks
	}
	p.section(section.Section{Blocks: []section.Block{section.Fleet(rest)}})
	if len(quiet) > 0 {
		names := make([]string, len(quiet))
		for i, s := range quiet {
			names[i] = s.DisplayName()
		}
		p.hanging("  ok: ", plain, report.List(names, mostQuiet))
	}
	p.hasMore = p.isCondensed() && (len(quiet) > 0 || slices.ContainsFunc(stacks, func(s *report.Stack) bool { return len(p.triage(s).counted) > 0 }))
}

// causes writes each error once, with the stacks that have it.
func (p *page) causes(causes []section.Cause) {
	if len(causes) > 0 {
		p.title("Errors")
	}
	limited(p, causes, func(c section.Cause) {
		stacks := c.Stacks()
		names := report.List(stacks, p.shown(len(stacks)))
		if len(stacks) > 1 {
			names = report.Count(len(stacks), "stack") + ": " + names
		}
		p.paragraph(gap, bold, names)
		for _, line := range c.Lines(p.Variants()) {
			p.paragraph(2*gap+len(line)-len(strings.TrimLeft(line, " ")), plain, strings.TrimSpace(line))
		}
	})
}
