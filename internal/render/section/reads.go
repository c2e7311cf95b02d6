package section

import (
	"fmt"
	"path"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// reads is an inventory, and so left out where a run looks for findings and room is short.
func reads(v View) []Section {
	if v.Command != "audit" && v.Detail < Full {
		return nil
	}
	rows := each(v.Reads, func(r report.Read) Row {
		from := code(report.Title(r.Stack, r.Workspace))
		return row(either(r.Stack == "", notes("not known"), from), join(code(r.Output), when(r.Optional, notes("optional"))), code(r.Source), code(r.String()))
	})
	return ifContent(Section{
		Name: NameReads, Title: "Reads", Headline: report.Count(len(rows), "read") + " of other stacks", Priority: Background, Inventory: true,
		Lead:   "The values that this stack takes from others. It cannot be planned without them.",
		Blocks: []Block{Table{Rows: rows, Columns: []Column{{Title: "Stack", Address: true}, {Title: "Output"}, {Title: "Through", Address: true}, {Title: "Where", Address: true}}}},
	})
}

// readers lists the other stacks that a removal bears on.
func readers(list []report.Reader) Table {
	return Table{Title: "These stacks read what is removed:", Priority: Urgent, Rows: each(list, func(r report.Reader) Row {
		where := report.Position{File: path.Join(r.Stack, r.File), Line: r.Line}
		about := text.Join(", ", where.String(), when(r.Optional, "optional"), when(len(r.Users) > 0, "for "+report.List(r.Users, 5)))
		return item(code(r.Stack), plain("reads "+r.Output+" ("+about+")"))
	})}
}

// StackOrder describes the order of the stacks. Only `order` and the full view show it.
func StackOrder(r *report.Report, detail Detail) []Section {
	if r.Order == nil || r.Command != "order" && detail < Full {
		return nil
	}
	cyclic := 0
	rows := each(r.Order.Stacks, func(s report.OrderedStack) Row {
		if s.Cyclic {
			cyclic++
		}
		remarks := join(when(s.Cyclic, badge(Error, "in a cycle")), when(s.NotRun, notes("not in this run")))
		return row(plain(strconv.Itoa(s.Wave)), code(s.Name), plain(report.List(s.After, 10)), remarks)
	})
	return []Section{{
		Name: "Order of stacks", Title: "Order of stacks", Order: r.Order, Priority: Urgent, Prominent: true,
		Headline: text.Join("; ", report.Count(len(rows), "stack")+" can be destroyed in "+report.Count(r.Order.Waves, "wave"), when(cyclic > 0, fmt.Sprint(cyclic, " in a cycle"))),
		Lead:     "A stack goes before those whose outputs it reads. To build them, take the waves in reverse.",
		Blocks:   []Block{Table{Rows: rows, Columns: []Column{{Title: "Wave", Width: 6}, {Title: "Stack", Address: true}, {Title: "After (reads it)"}, {Title: "Note", Width: 16}}}},
	}}
}
