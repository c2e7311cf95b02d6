package markdown

import (
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/graph"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

// mostNodes keeps a graph legible in a comment. A reduced graph of this size also
// has fewer than the 500 edges at which Mermaid gives up.
const mostNodes = 40

func (s stack) destroy(d *report.Destroy) {
	if d.Why != nil {
		s.chains(d.Why)
		return
	}
	doomed := text.ByWave(d)
	if len(doomed)+len(d.Released) == 0 && d.Removal == nil {
		s.remark("Destroy order", text.DestroyHeadline(d))
		return
	}
	section := s.section("Destroy order", text.DestroyHeadline(d))
	if d.Removal != nil {
		removal(section, d.Removal)
	}
	s.graph(section)
	table := section.table("Wave", "Object", "Why", "After (depends on it)")
	for _, o := range doomed {
		why := o.Reason.Words()
		if o.Cyclic {
			why += ", in a cycle"
		}
		table.row(overview, strconv.Itoa(o.Wave), code(text.Object(o.Address, o.Deposed)), why, lines(code, o.After...))
	}
	staying := section.list("These stay, though they depend on a destroyed object")
	for _, o := range d.Dependents {
		staying.item(overview, code(o.Address)+" depends on "+prose(report.List(o.DependsOn, 5)))
	}
	released := section.list("These leave state and are not destroyed")
	for _, o := range d.Released {
		released.item(overview, code(o.Address)+" ("+o.Reason.Words()+")")
	}
}

func (s stack) graph(section *part) {
	var source strings.Builder
	if len(s.Destroy.Graph.Nodes) > 0 && graph.Mermaid(&source, []*report.Stack{s.Stack}, mostNodes) == nil {
		r := overview
		if s.alone {
			r = urgent
		}
		section.add(r, fence("mermaid", source.String()), "")
	}
}

// removal leaves the guards that there are to their findings.
func removal(section *part, r *report.Removal) {
	section.paragraph(urgent, "On removing "+prose(report.List(r.Addresses, 5))+":")
	if r.References == nil {
		return
	}
	list := section.list("What refers to it, and what guards it")
	for _, use := range r.References {
		list.item(urgent, prose(text.Reference(use)))
	}
	if len(r.References) == 0 {
		list.item(urgent, "No other block in the code that was read refers to it.")
	}
	if len(r.Guards) == 0 {
		list.item(urgent, "No `prevent_destroy` in the code that was read guards it.")
	}
}

func (s stack) chains(why *report.Why) {
	if len(why.Chains) == 0 {
		s.remark("No chain", text.NoChain(why))
		return
	}
	section := s.fold(s.promoted(overview), summary("Chain", "between "+why.Between[0]+" and "+why.Between[1]), true)
	s.graph(section)
	for _, chain := range why.Chains {
		list := section.list(prose(text.ChainHeadline(chain)))
		for _, link := range chain {
			list.item(urgent, code(link.From)+" → "+prose(text.Link(link)))
		}
	}
}
