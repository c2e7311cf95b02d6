package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/graph"
	"github.com/tfstrata/tfstrata/internal/render/section"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// mostNodes keeps a graph legible in a comment. A reduced graph of this size also
// has fewer than the 500 edges at which Mermaid gives up.
const mostNodes = 40

// mostValues is how many names or values a cell lists before it counts the rest.
const mostValues = 10

// promoted returns the priority of something that costs little on a page about
// one stack alone, but could displace findings on a page about a fleet.
func promoted(alone bool, inFleet section.Priority) section.Priority {
	if alone {
		return section.Failure
	}
	return inFleet
}

// sections adds a part for each section. A headline can stay even if all that is below it is left out.
func (p *part) sections(alone bool, lists ...[]section.Section) {
	for _, s := range slices.Concat(lists...) {
		if s.Chronological && len(s.Blocks) > 1 {
			s.Headline += ", latest first" // because the budget cuts from the end
			slices.Reverse(s.Blocks)
		}
		body := p.heading(promoted(alone, section.Normal), s)
		if s.GraphOf != nil {
			body.graph(s.GraphOf, alone)
		}
		var source strings.Builder
		if s.Order != nil && len(s.Order.Stacks) <= mostNodes && graph.Mermaid(&source, s.Order, nil, 0) == nil {
			body.add(section.Urgent, fence("mermaid", source.String()), "")
		}
		body.blocks(s.Priority, s.Blocks)
	}
}

// heading starts a section, which is folded unless it is prominent or has nothing to fold.
func (p *part) heading(priority section.Priority, s section.Section) *part {
	if s.Headline == "" && s.HasContent() {
		priority = wrapper
	}
	if s.Title != "" && !s.Prominent && s.HasContent() {
		return p.fold(priority, summary(s.Title, s.Headline), false)
	}
	return p.add(priority, paragraph(text.Join(": ", bold(s.Title), prose(s.Headline))), "")
}

func (p *part) graph(s *report.Stack, alone bool) {
	var source strings.Builder
	err := graph.Mermaid(&source, nil, []*report.Stack{s}, mostNodes)
	if err != nil || len(s.Destroy.Graph.Nodes) == 0 {
		return
	}
	priority := section.Normal
	if alone {
		priority = section.Urgent
	}
	p.add(priority, fence("mermaid", source.String()), "")
}

func (p *part) blocks(priority section.Priority, blocks []section.Block) {
	for _, block := range blocks {
		if block.Empty() {
			continue
		}
		switch b := block.(type) {
		case section.Lines:
			p.add(priority, paragraph(stacked(b, len(b))), "")
		case section.Facts:
			list := p.add(wrapper, "", "\n")
			for _, fact := range b {
				fact.Label += ":"
				list.item(priority, inline(fact))
			}
		case section.Table:
			p.table(cmp.Or(b.Priority, priority), b)
		case section.Section:
			inner := cmp.Or(b.Priority, priority)
			p.heading(inner, b).blocks(inner, b.Blocks)
		}
	}
}

func (p *part) table(priority section.Priority, t section.Table) {
	var titles []string
	if t.Subject != "" {
		titles = append(titles, prose(t.Subject))
	}
	for _, column := range t.Columns {
		titles = append(titles, prose(column.Title))
	}
	table := p.add(wrapper, paragraph(bold(t.Title)), "\n")
	if len(t.Columns) > 0 {
		table.opening += tableRow(titles) + strings.Repeat("|---", len(titles)) + "|\n"
	}
	for _, row := range t.Rows {
		var subject, cells []string
		for _, t := range row.Subject {
			subject = append(subject, inline(t))
		}
		if len(t.Columns) == 0 {
			table.item(cmp.Or(row.Priority, priority), strings.Join(subject, " "))
			continue
		}
		if t.Subject != "" {
			cells = append(cells, strings.Join(subject, " "))
		}
		for i, cell := range row.Cells {
			if i == len(row.Cells)-1 {
				cell = slices.Concat(cell, row.Footer)
			}
			cells = append(cells, stacked(cell, mostValues))
		}
		table.add(cmp.Or(row.Priority, priority), tableRow(cells), "")
	}
}

// stacked puts texts below each other. It keeps every sentence, but only the first names and values.
func stacked(texts section.Lines, most int) string {
	var written []string
	values := 0
	for _, t := range texts {
		if t.Kind == section.Code || t.Kind == section.Value {
			values++
			if values > most {
				continue
			}
		}
		written = append(written, inline(t))
	}
	if values > most {
		written = append(written, more(values-most))
	}
	return text.Join("<br>", written...)
}

func inline(t section.Text) string {
	var content string
	switch t.Kind {
	case section.Code, section.Value:
		content = code(t.Shortened().Content)
	case section.Status:
		content = status(report.Status(t.Content))
	default:
		content = prose(t.Content)
	}
	line := text.Join(" at ", text.Join(" ", prose(t.Label), content), code(t.At.String()))
	return text.Join("<br>", line, stacked(t.Details, mostValues))
}
