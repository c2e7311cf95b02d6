package html

import (
	"maps"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

// staleAfter is the age from which the page warns of its evidence.
const staleAfter = 24 * time.Hour

// page is a report, arranged for reading.
type page struct {
	*report.Report
	// Sheets has a sheet for each stack, the worst first.
	Sheets []*sheet
	Fleet  bool
	// Sections belong to no single stack. Leading and StackOrder come before the stacks.
	Sections, Leading, StackOrder []part
	StackTable                    titledTable
	// Times says when the report and its evidence were made. Stale is set where that evidence is old.
	Times  section.Facts
	Stale  string
	Counts struct{ Errors, Warnings, Info, Accepted, Secrets int }
	// Topics and Gaps are those that matter most. The others are folded.
	Topics, MoreTopics []*topic
	Gaps, MoreGaps     []*gap
	// Classes are those of drift that occur.
	Classes []string
}

func newPage(r *report.Report) *page {
	p := &page{Report: r, Fleet: len(r.Stacks) != 1 || r.Shard != nil || r.Order != nil, Times: section.Times(r)}
	classes, written := map[string]bool{}, map[string]string{}
	for i, s := range section.WorstFirst(r.Stacks) {
		p.Sheets = append(p.Sheets, newSheet(section.StackAnchor(i), r.Command, s, written))
		counts, accepted := s.Tally()
		p.Counts.Errors += counts[report.Error]
		p.Counts.Warnings += counts[report.Warning]
		p.Counts.Info += counts[report.Info]
		p.Counts.Accepted += accepted
		if s.State != nil {
			p.Counts.Secrets += len(s.State.Secrets)
		}
		for _, entry := range s.Drift {
			classes[entry.Class] = true
		}
	}
	p.Classes = slices.Sorted(maps.Keys(classes))
	if stack, oldest := r.OldestEvidence(); stack != nil && r.CreatedAt.Sub(oldest.At) >= staleAfter {
		p.Stale = section.EvidenceAge(r)
	}
	p.layOutRun(&layout{"run", newLists(r.Order, written), newObjects("run")})
	p.Topics, p.MoreTopics = firstOf(p.topics(), mostTopics)
	p.Gaps, p.MoreGaps = firstOf(p.gaps(), mostGaps)
	return p
}

// layOutRun lays out what belongs to no single stack.
func (p *page) layOutRun(l *layout) {
	exposures := l.parts(section.Exposures(p.Report))
	p.tieExposures(exposures)
	p.Leading = append(l.parts(named("Run failed", section.Messages("What failed in the run", section.Failure, p.Errors))), exposures...)
	p.StackOrder = l.parts(section.StackOrder(p.Report, section.Full))
	p.Sections = l.parts(section.OfRun(p.Report, section.Full))
	p.StackTable = l.table(section.Fleet(p.Stacks), place{})
}

// tieExposures makes the row of each exposure a part of its stack and its change, for the filters and their count, and links it to its values.
func (p *page) tieExposures(parts []part) {
	var rows []*row
	for _, exposed := range parts {
		for _, b := range exposed.Blocks {
			if t, isTable := b.Content.(titledTable); isTable {
				rows = append(rows, t.Table.rows()...)
			}
		}
	}
	sheets := map[*report.Stack]*sheet{}
	for _, s := range p.Sheets {
		sheets[s.Stack] = s
	}
	for i, e := range report.Exposures(p.Stacks...) {
		s := sheets[e.Stack]
		rows[i].Filter.Stack, rows[i].About = s.ID, s.objects.about(e.Address, e.Path)
		rows[i].Links = s.objects.links(e.Finding)
	}
}

// firstOf splits off the first few of a list. It leaves no single one behind, as its fold would take as much room.
func firstOf[T any](all []T, most int) (first, rest []T) {
	if len(all) <= most+1 {
		return all, nil
	}
	return all[:most], all[most:]
}
