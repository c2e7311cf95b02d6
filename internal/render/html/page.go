package html

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/report"
)

// The first screen has room for this many topics, gaps, and exposures in a topic.
const mostTopics, mostGaps, mostExposed = 4, 4, 3

// page is a report, arranged for reading.
type page struct {
	*report.Report
	// Sheets has a sheet for each stack, the worst first.
	Sheets []*sheet
	Fleet  bool
	// Sections belong to no single stack. Exposures and StackOrder come before the stacks.
	Sections, Exposures, StackOrder []anchored
	// Captured is when the latest evidence was gathered, if that is known.
	Captured time.Time
	Counts   struct{ Errors, Warnings, Info, Accepted, Secrets int }
	// Topics are the rules that matter most, and OtherTopics counts the rest.
	Topics         []*topic
	OtherTopics    int
	Gaps, MoreGaps []*gap
	// Classes are those of drift that occur.
	Classes []string
}

// topic sums up the findings of one rule in all stacks, apart from accepted ones.
type topic struct {
	// First is the rule's group of findings in the worst stack, which the topic links to.
	First     *group
	Findings  int
	Stacks    []string
	Addresses []string
	// Exposed has the first few of the findings, if they are exposures.
	Exposed []report.Exposure
}

// gap is something that failed or was not checked, in some stacks or in the run.
type gap struct {
	Text   string
	Failed bool
	Stacks []string
}

func newPage(r *report.Report) *page {
	p := &page{Report: r, Fleet: len(r.Stacks) != 1 || r.Shard != nil || r.Order != nil, Sections: anchor("run", section.OfRun(r, section.Full))}
	p.StackOrder = anchor("run", section.StackOrder(r, section.Full))
	p.Exposures = anchor("run", section.Exposures(r))
	classes := map[string]bool{}
	for i, s := range section.WorstFirst(r.Stacks) {
		p.Sheets = append(p.Sheets, newSheet(section.StackAnchor(i), r.Command, s))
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
		if s.Provenance != nil && s.Provenance.CapturedAt.After(p.Captured) {
			p.Captured = s.Provenance.CapturedAt
		}
	}
	p.Classes = slices.Sorted(maps.Keys(classes))
	topics, gaps := p.topics(), p.gaps()
	p.Topics, p.OtherTopics = topics[:min(len(topics), mostTopics)], max(0, len(topics)-mostTopics)
	p.Gaps, p.MoreGaps = gaps[:min(len(gaps), mostGaps)], gaps[min(len(gaps), mostGaps):]
	return p
}

// topics has one entry for a rule, so that many findings of one kind do not
// push the other kinds off the first screen.
func (p *page) topics() []*topic {
	var topics []*topic
	byKind := map[kind]*topic{}
	for _, s := range p.Sheets {
		for _, g := range s.Groups {
			if !g.Severity.AtLeast(report.Warning) {
				continue
			}
			if byKind[g.kind] == nil {
				byKind[g.kind] = &topic{First: g}
				topics = append(topics, byKind[g.kind])
			}
			t := byKind[g.kind]
			t.Findings += len(g.Rows)
			t.Stacks = append(t.Stacks, s.Title())
			for _, row := range g.Rows {
				t.Addresses = append(t.Addresses, cmp.Or(row.Address, row.Message))
			}
			t.Addresses = slices.Compact(t.Addresses)
		}
	}
	slices.SortStableFunc(topics, func(a, b *topic) int {
		return cmp.Or(report.CompareLead(a.First.Leads(), b.First.Leads()), b.First.Severity.Compare(a.First.Severity))
	})
	for _, e := range report.Exposures(p.Stacks...) {
		if t := byKind[kind{e.Rule, e.Severity}]; len(t.Exposed) < mostExposed {
			t.Exposed = append(t.Exposed, e)
		}
	}
	return topics
}

// gaps lists failures and then what was not checked. A message that several stacks share is listed once.
func (p *page) gaps() []*gap {
	var gaps []*gap
	for _, message := range p.Errors {
		gaps = append(gaps, &gap{Text: message, Failed: true})
	}
	byText := map[string]*gap{}
	add := func(s *sheet, messages []string, failed bool) {
		for _, message := range messages {
			if byText[message] == nil {
				byText[message] = &gap{Text: message, Failed: failed}
				gaps = append(gaps, byText[message])
			}
			if p.Fleet {
				byText[message].Stacks = append(byText[message].Stacks, s.Title())
			}
		}
	}
	for _, s := range p.Sheets {
		add(s, s.Errors, true)
	}
	for _, s := range p.Sheets {
		add(s, s.NotChecked, false)
	}
	for _, folder := range p.Skipped {
		gaps = append(gaps, &gap{Text: "the folder " + folder.Name + ": " + folder.Reason})
	}
	return gaps
}

// GapCount counts all that failed or was not checked.
func (p *page) GapCount() int { return len(p.Gaps) + len(p.MoreGaps) }
