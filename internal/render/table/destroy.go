package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func (p *page) destroy(d *report.Destroy) {
	if d.Why != nil {
		p.chains(d.Why)
		return
	}
	title := "Destroy order"
	if d.Removal != nil {
		title += " on removing " + report.List(d.Removal.Addresses, mostAfter)
	}
	p.heading(title, text.DestroyHeadline(d))
	all := text.ByWave(d)
	if columns, fit := destroyColumns(all[:p.shown(len(all))]); fit {
		grid(p, columns, all, destroyRow)
	} else {
		p.paragraph(2, faint, "WAVE  OBJECT, WHY, AND AFTER WHAT (DEPENDS ON IT)")
		limited(p, all, p.doomed)
	}
	if chain := text.LongestChain(d.LongestChain); chain != "" {
		p.WriteString("\n")
		p.hanging("  Longest chain: ", plain, chain)
	}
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
	if d.Removal != nil && d.Removal.References != nil {
		p.removal(d.Removal)
	}
}

// removal leaves the guards that there are to their findings.
func (p *page) removal(r *report.Removal) {
	p.WriteString("\n")
	if len(r.References) == 0 {
		p.paragraph(2, plain, "No other block in the code that was read refers to it.")
	} else {
		p.paragraph(2, plain, "These blocks refer to what is removed:")
	}
	limited(p, r.References, func(use report.Reference) { p.hanging("  - ", plain, text.Reference(use)) })
	if len(r.Guards) == 0 {
		p.WriteString("\n")
		p.paragraph(2, plain, "No prevent_destroy in the code that was read guards it.")
	}
}

func (p *page) chains(why *report.Why) {
	if len(why.Chains) == 0 {
		p.heading("No chain", text.NoChain(why))
	}
	for _, chain := range why.Chains {
		p.heading("Chain", text.ChainHeadline(chain))
		p.paragraph(2, plain, chain[0].From)
		limited(p, chain, func(link report.Link) { p.hanging("  -> ", plain, text.Link(link)) })
	}
}

// mostAfter is how many of the resources that an object waits for are named.
const mostAfter = 5

// destroyColumns reports whether the addresses fit side by side. Where they do
// not, a grid would blur which is the object and which it waits for.
func destroyColumns(objects []report.Doomed) (columns []column, fit bool) {
	const wave, why, afterTitle = 6, 14, "AFTER (DEPENDS ON IT)"
	object, after := len("OBJECT"), len(afterTitle)
	for _, o := range objects {
		object = max(object, runewidth.StringWidth(text.Visible(o.Address)))
		for _, resource := range o.After[:min(len(o.After), mostAfter)] {
			after = max(after, runewidth.StringWidth(text.Visible(resource)))
		}
	}
	return []column{
		{title: "WAVE", most: wave}, {title: "OBJECT", most: object, whole: true}, {title: "WHY", most: why},
		{title: afterTitle, most: after, whole: true},
	}, wave+object+why+after+4*gap <= width
}

func destroyRow(o report.Doomed) row {
	after := slices.Clone(o.After[:min(len(o.After), mostAfter)])
	if len(o.After) > mostAfter {
		after = append(after, "and "+strconv.Itoa(len(o.After)-mostAfter)+" more")
	}
	return row{cells: []cell{{strconv.Itoa(o.Wave)}, {o.Address}, whyOf(o), after}}
}

// doomed writes an object with its reasons below it.
func (p *page) doomed(o report.Doomed) {
	p.hanging(fmt.Sprintf("  %-5d ", o.Wave), plain, o.Address)
	why := strings.Join(whyOf(o), ", ")
	if len(o.After) > 0 {
		why += "; after " + report.List(o.After, mostAfter)
	}
	p.paragraph(10, faint, why)
}

func whyOf(o report.Doomed) cell {
	why := cell{o.Reason.Words(), o.Deposed}
	if o.Cyclic {
		why = append(why, "in a cycle")
	}
	return slices.DeleteFunc(why, isBlank)
}

func isBlank(content string) bool { return content == "" }
