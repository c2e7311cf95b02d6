package table

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (p *page) destroy(d *report.Destroy) {
	p.heading("Destroy order", text.DestroyHeadline(d))
	all := slices.Concat(d.Objects, d.Replaced)
	slices.SortStableFunc(all, func(a, b report.Doomed) int { return cmp.Compare(a.Wave, b.Wave) })
	columns := []column{
		{title: "WAVE", most: 6}, {title: "OBJECT", most: 42, whole: true}, {title: "WHY", most: 14},
		{title: "AFTER (DEPENDS ON IT)", most: 32, whole: true},
	}
	grid(p, columns, all, func(o report.Doomed) row {
		const most = 5
		after := slices.Clone(o.After[:min(len(o.After), most)])
		if len(o.After) > most {
			after = append(after, "and "+strconv.Itoa(len(o.After)-most)+" more")
		}
		why := cell{o.Reason.Words(), o.Deposed}
		if o.Cyclic {
			why = append(why, "in a cycle")
		}
		return row{cells: []cell{{strconv.Itoa(o.Wave)}, {o.Address}, slices.DeleteFunc(why, isBlank), after}}
	})
	if len(d.Dependents) > 0 {
		p.WriteString("\n")
		p.paragraph(2, plain, "These stay, though state records that they depend on a destroyed object:")
		limited(p, d.Dependents, func(o report.Dependent) {
			p.hanging("  - ", plain, o.Address+" depends on "+report.List(o.DependsOn, 5))
		})
	}
	if len(d.Released) > 0 {
		p.WriteString("\n")
		p.paragraph(2, plain, "These leave state and are not destroyed:")
		limited(p, d.Released, func(o report.Released) { p.hanging("  - ", plain, o.Address+" ("+o.Reason.Words()+")") })
	}
}

func isBlank(content string) bool { return content == "" }
