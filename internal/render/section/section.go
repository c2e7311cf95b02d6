// Package section describes each section of a report once, as headings, facts
// and tables. The table, Markdown and HTML formats lay out any such description.
//
// A description holds raw text and no markup. Each format escapes all of it.
package section

import (
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Section is a heading and the blocks below it. As a [Block], it is a subsection.
type Section struct {
	// Name is the entry in the HTML page's contents, if the section has one. It
	// also makes the anchor, so it must be unique and must not hold users' text.
	Name  string
	Title string
	// Headline sums the section up in a few words.
	Headline string
	// Lead explains the section to a reader who does not know Terraform. Only HTML shows it.
	Lead string
	// Priority applies to all tables and rows that set none of their own.
	Priority Priority
	// Prominent keeps Markdown from folding the section, and makes its title bold in a terminal.
	Prominent bool
	// Inventory says that the section only informs, in a command that looks for findings. A terminal
	// puts it last. In a condensed view it shows just the headline and Summary.
	Inventory bool
	Summary   Facts
	// Chronological says that the blocks run from old to new, so the first are left out first.
	Chronological bool
	// GraphOf is a stack whose destroy graph is drawn above the blocks, where a format can draw.
	GraphOf *report.Stack
	// Order is drawn likewise.
	Order  *report.StackOrder
	Blocks []Block
}

// Block is [Lines], [Facts], a [Table] or a [Section]. No format shows an empty one.
type Block interface{ Empty() bool }

// Lines is texts that stand below each other, as paragraphs or in a cell.
type Lines []Text

// Facts is values, each named by its Label.
type Facts []Text

// Table is rows under column titles. Without columns, it is a list of the rows' subjects.
type Table struct {
	// Title introduces the table. A terminal shows only that of a list.
	Title    string
	Priority Priority
	// Subject says what the rows' subjects are, for a format that gives them a column.
	Subject string
	Columns []Column
	Rows    []Row
	// LeftOut counts the rows beyond [View.MaxRows] that were not described, to save memory.
	LeftOut int
	// Bullet replaces the dash of a list in a terminal.
	Bullet string
	// Outline makes a terminal print a row's first two cells on a line, and the third below them.
	Outline bool
	// StackedTitle offers a terminal a second layout, for when the columns do not fit
	// side by side: this title, and then each row's first two cells above its Summary.
	StackedTitle string
}

// Column describes one column of a table.
type Column struct {
	Title string
	// Width is the most that it takes of the page's 100 characters. Columns with none share the rest.
	Width int
	// Address keeps a terminal from breaking a long address, which gets a line of its own instead.
	Address bool
	Numeric bool
}

// Row is one entry of a table.
type Row struct {
	// Subject says on one line what the row is about.
	Subject Lines
	// Cells has one element for each column.
	Cells []Lines
	// Footer follows the cells, and spans the columns in HTML.
	Footer Lines
	// Summary stands in for the cells after the second, in a table with a StackedTitle.
	Summary  string
	Priority Priority
	Filter   Filter
}

// Filter is what the HTML page's search and filters know of a row, besides its text.
type Filter struct{ Severity, Class, Stack, Keywords string }

// Empty reports whether the section has neither a title nor content.
func (s Section) Empty() bool { return s.Title == "" && !s.HasContent() }

// HasContent reports whether there is anything below the heading.
func (s Section) HasContent() bool {
	return slices.ContainsFunc(s.Blocks, func(b Block) bool { return !b.Empty() })
}

// Empty reports whether there is no text.
func (l Lines) Empty() bool { return len(l) == 0 }

// Empty reports whether there is no fact.
func (f Facts) Empty() bool { return len(f) == 0 }

// Empty reports whether there is no row.
func (t Table) Empty() bool { return len(t.Rows) == 0 }

// Priority says how much something matters. Markdown leaves out the highest
// numbers first, and Markdown and HTML put the sections in this order.
type Priority int

// The priorities. The zero value is Normal.
const (
	Vital      Priority = iota - 4 // the verdict, and the stacks that fare worst
	Failure                        // what kept the run from finishing
	Severe                         // findings that are errors
	Urgent                         // warnings, and the evidence for them
	Normal                         // headlines and graphs
	Minor                          // findings that ask for nothing
	Background                     // inventories
)

// PriorityOf returns the priority of a finding or a drift entry.
func PriorityOf(severity report.Severity, accepted *report.Acceptance) Priority {
	switch {
	case accepted != nil || !severity.AtLeast(report.Warning):
		return Minor
	case severity == report.Warning:
		return Urgent
	default:
		return Severe
	}
}
