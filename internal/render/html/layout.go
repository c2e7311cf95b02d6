package html

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/section"
)

// layout turns the sections of one stack, or those of the run, into parts of the page.
type layout struct {
	// prefix starts each id.
	prefix  string
	lists   *lists
	objects *objects
}

// part is a section as the page shows it. It has an ID if it has a name.
type part struct {
	section.Section
	ID     string
	Blocks []block
	// Open is set for a subsection that starts unfolded.
	Open bool
}

// block is laid out by the template of that name.
type block struct {
	Template string
	Content  any
}

// line is a text. It has Pieces where it leaves out names that can be unfolded.
type line struct {
	section.Text
	Pieces  []piece
	Details []line
}

type titledTable struct {
	Title string
	Table table[*row]
}

// row is a row of a section's table. It has an ID if a finding links to it.
type row struct {
	Filter          section.Filter
	ID, About       string
	Columns         []section.Column
	Subject, Footer []line
	Cells           [][]line
	// Links end its last cell.
	Links []link
}

// place is where in the page a block is.
type place struct {
	// name is that of the section, and title that of the subsection, if any.
	name, title string
	// isShort is set where the section has few blocks.
	isShort bool
}

// mostOpen is the most blocks that a section has if its prominent subsections start unfolded.
const mostOpen = 5

func (l *layout) parts(lists ...[]section.Section) (all []part) {
	name := ""
	for _, s := range slices.Concat(lists...) {
		name = cmp.Or(s.Name, name) // the lineages of a timeline follow its heading, and have none
		p := l.part(s, place{name: name})
		if s.Name != "" {
			p.ID = l.prefix + "-" + strings.ToLower(strings.ReplaceAll(s.Name, " ", "-"))
		}
		all = append(all, p)
	}
	return all
}

func (l *layout) part(s section.Section, at place) part {
	p := part{Section: s, Open: s.Prominent && at.isShort}
	// A heading has no room for a fold, so what it leaves out comes first below it.
	for _, cut := range l.lists.split("", s.Title+" "+s.Headline, "") {
		if cut.Rest != nil {
			p.Blocks = append(p.Blocks, block{"paragraphs", []line{{Pieces: []piece{{Text: "… "}, cut}}}})
		}
	}
	at.isShort = len(s.Blocks) <= mostOpen
	for _, b := range s.Blocks {
		if !b.Empty() {
			p.Blocks = append(p.Blocks, l.block(b, at))
		}
	}
	return p
}

func (l *layout) block(b section.Block, at place) block {
	// The title of a subsection starts with the address of its provider, or ends with the name of its snapshot.
	subject, _, _ := strings.Cut(at.title, ": ")
	if fields := strings.Split(subject, "  "); len(fields) > 1 {
		subject = fields[len(fields)-1]
	}
	switch b := b.(type) {
	case section.Section:
		at.title = cmp.Or(b.Title, at.title)
		return block{"subsection", l.part(b, at)}
	case section.Facts:
		return block{"facts", l.lines(b, subject)}
	case section.Table:
		if b.Title != "" && b.Priority == section.Background {
			return block{"folded-table", l.table(b, at)}
		}
		return block{"titled-table", l.table(b, at)}
	case section.Lines:
		return block{"paragraphs", l.lines(b, subject)}
	default:
		panic("a section has a block of an unknown kind")
	}
}

func (l *layout) table(t section.Table, at place) titledTable {
	rows := make([]*row, len(t.Rows))
	for i, described := range t.Rows {
		address, path := subjectOf(described, at)
		r := &row{Filter: described.Filter, Columns: t.Columns, Subject: l.lines(described.Subject, address), Footer: l.lines(described.Footer, address)}
		for _, cell := range described.Cells {
			r.Cells = append(r.Cells, l.lines(cell, address))
		}
		l.objects.add(r, at, address, path)
		rows[i] = r
	}
	return titledTable{t.Title, newTable("section", rows, t.Columns...)}
}

// subjectOf returns the object that a row is about, which is its first code. The second is the
// attribute, where it is in the row's subject or is an ignore rule.
func subjectOf(r section.Row, at place) (address, path string) {
	codes := func(texts section.Lines) (all []string) {
		for _, t := range texts {
			if t.Kind == section.Code && t.Label == "" {
				all = append(all, t.Content)
			}
		}
		return all
	}
	all := append(codes(slices.Concat(r.Subject, slices.Concat(r.Cells...))), "", "")
	if len(codes(r.Subject)) > 1 || at.name == section.NameIgnoreRules && all[1] != "all" {
		return all[0], all[1]
	}
	return all[0], ""
}

func (l *layout) lines(texts []section.Text, subject string) []line {
	all := make([]line, len(texts))
	for i, t := range texts {
		before := ""
		if strings.HasPrefix(t.Content, "and ") { // it ends a list that has a line for each name
			for _, earlier := range texts[:i] {
				before += earlier.Content + ", "
			}
		}
		all[i] = line{t, l.lists.split(before, t.Content, subject), l.lines(t.Details, subject)}
	}
	return all
}

// prose returns a sentence about a subject.
func (l *layout) prose(content, subject string) line {
	return line{Text: section.Text{Content: content}, Pieces: l.lists.split("", content, subject)}
}
