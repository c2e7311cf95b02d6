package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// A finding names this many related objects, and a group of warnings starts unfolded with this many findings.
const mostRelated, mostUnfolded = 10, 10

// sheet is one stack's part of the page. Its ID is generated, so that no link
// holds users' text.
type sheet struct {
	*report.Stack
	*layout
	ID string
	// Groups hold the findings, other than those that are Accepted.
	Groups   []*group
	Accepted []findingRow
	// Failures come before the findings, and Sections after them.
	Failures, Sections []part
}

type kind struct {
	Rule     string
	Severity report.Severity
}

// group is the findings of one rule and severity in one stack.
type group struct {
	kind
	ID     string
	Manual report.Rule
	Rows   []findingRow
	// HasObjects and HasPositions say whether any row has something for those columns.
	HasObjects, HasPositions bool
}

// Table has no column that would be empty.
func (g *group) Table() table[findingRow] {
	var columns []section.Column
	if g.HasObjects {
		columns = append(columns, section.Column{Title: "Object", Width: 30})
	}
	columns = append(columns, section.Column{Title: "What was found"})
	if g.HasPositions {
		columns = append(columns, section.Column{Title: "In the code", Width: 18})
	}
	return newTable("finding", g.Rows, columns...)
}

// Open reports whether the group starts unfolded.
func (g *group) Open() bool {
	return g.Severity == report.Error || g.Severity == report.Warning && len(g.Rows) <= mostUnfolded
}

type findingRow struct {
	report.Finding
	// Group is nil for one that is accepted.
	Group *group
	About string
	// Class and Values are set for a finding about drift. Links lead to the rows that say more.
	Class  string
	Values []line
	Links  []link
	// Found is the message, and Others the related objects.
	Found, Others line
	// OwnFix is set where the finding has a more exact fix than its rule.
	OwnFix bool
}

// FixLines returns the sentence of the fix, and then any lines of code to paste.
func (f findingRow) FixLines() []string { return strings.Split(strings.TrimRight(f.Fix, "\n"), "\n") }

func newSheet(id, command string, stack *report.Stack, written map[string]string) *sheet {
	view := section.View{Stack: stack, Detail: section.Full, Command: command}
	s := &sheet{Stack: stack, ID: id, layout: &layout{id, newLists(stack, written), newObjects(id)}}
	s.Failures = s.parts(named("Failed", section.Messages("What failed", section.Failure, stack.Errors)))
	sections := view.Sections()
	// What was not checked follows what was, and comes before the inventories.
	at := slices.IndexFunc(append(sections, section.Section{Priority: section.Minor}), func(s section.Section) bool { return s.Priority >= section.Minor })
	sections = slices.Insert(sections, at, named("Not checked", section.Messages("What was not checked", section.Severe, stack.NotChecked))...)
	s.Sections = s.parts(view.Resolved(), sections, named("Notes", section.Messages("Notes", section.Minor, stack.Notes)))
	valuesOf := view.Values()
	for _, f := range stack.Findings {
		class, change := valuesOf(f)
		row := findingRow{
			Finding: f, About: s.objects.about(f.Address, f.Path), Class: class, Values: s.lines(change, f.Address),
			Links: s.linksOf(f), Found: s.prose(text.OneLine(f.Message), f.Address),
		}
		if len(f.Related) > 0 {
			row.Others.Pieces = s.lists.shorten(f.Related, mostRelated)
		}
		s.add(row)
	}
	return s
}

// named puts sections in the page's contents.
func named(name string, sections []section.Section) []section.Section {
	for i := range sections {
		sections[i].Name = name
	}
	return sections
}

// accounts are the sections that tell of a state as a whole, the most particular first.
var accounts = []string{section.NameIncident, section.NameChanges, section.NameTimeline, section.NameState, section.NameProviders}

// linksOf leads to the rows about a finding's object. One about a whole state leads to the account of that.
func (s *sheet) linksOf(f report.Finding) []link {
	if f.Address != "" {
		return s.objects.links(f)
	}
	for _, name := range accounts {
		if at := slices.IndexFunc(s.Sections, func(p part) bool { return p.Name == name }); at >= 0 {
			return []link{{name, s.Sections[at].ID}}
		}
	}
	return nil
}

func (s *sheet) add(row findingRow) {
	if row.Accepted != nil {
		s.Accepted = append(s.Accepted, row)
		return
	}
	of := kind{row.Rule, row.Severity}
	at := slices.IndexFunc(s.Groups, func(g *group) bool { return g.kind == of })
	if at < 0 {
		at = len(s.Groups)
		// A merged report can come from a version with rules that this one lacks.
		manual := cmp.Or(report.FindRule(row.Rule), &report.Rule{Summary: row.Rule})
		s.Groups = append(s.Groups, &group{kind: of, ID: fmt.Sprint(s.ID, "-f", at+1), Manual: *manual})
	}
	g := s.Groups[at]
	row.Group, row.OwnFix = g, row.Fix != g.Manual.Fix
	g.HasObjects, g.HasPositions = g.HasObjects || row.Address != "", g.HasPositions || row.File != ""
	g.Rows = append(g.Rows, row)
}
