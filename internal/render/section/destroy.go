package section

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

func destroyOrder(v View) []Section {
	d := v.Destroy
	if d == nil {
		return nil
	}
	if d.Why != nil {
		return chains(v, d.Why)
	}
	most := either(v.Detail == Brief, 5, 10) // addresses to name in one place
	dependents := each(d.Dependents, func(o report.Dependent) Row {
		return item(code(o.Address), plain("depends on "+report.List(o.DependsOn, most)))
	})
	released := each(d.Released, func(o report.Released) Row { return item(code(o.Address), plain("("+o.Reason.Words()+")")) })
	objects := slices.Concat(d.Objects, d.Replaced)
	slices.SortStableFunc(objects, func(a, b report.Doomed) int { return cmp.Compare(a.Wave, b.Wave) })
	// To `order`, the waves are the answer. To other commands they are evidence.
	isAside := v.Condensed && v.Command != "order"
	var folded Table
	if isAside {
		folded, objects = foldedWaves(objects)
	}
	s := Section{
		Name: NameDestroyOrder, Title: "Destroy order", Headline: text.DestroyHeadline(d), GraphOf: v.Stack,
		Lead: destroyLead(d) + when(d.Waves > 1, " Objects go in waves, because each must wait for those that depend on it."),
		Blocks: []Block{
			waves(v, objects, most),
			folded,
			when(!isAside, longestChain(d.LongestChain)),
			Table{Title: "These stay, though state records that they depend on a destroyed object:", Rows: dependents},
			Table{Title: "These leave state and are not destroyed:", Rows: released},
		},
	}
	if d.Removal != nil {
		s.Title += " on removing " + report.List(d.Removal.Addresses, 5)
		s.Blocks = append(s.Blocks, removal(v, d.Removal)...)
	}
	s.Inventory = v.Command != "order" && !s.HasContent()
	return []Section{s}
}

func destroyLead(d *report.Destroy) string {
	switch {
	case d.Removal != nil:
		return "What would go if that were removed."
	case d.Basis == "all":
		return "What would go if the whole stack were destroyed."
	case d.Basis == "code":
		return "What is in state and no longer in the code. No plan confirms this."
	default:
		return "What the next apply will delete, or delete and make anew." + when(d.Waves > 0, " It has not happened yet.")
	}
}

// waves lists what is destroyed or replaced, in the order in which it goes. A brief
// table puts the key of a deposed object in the reason, to keep the address column narrow.
func waves(v View, objects []report.Doomed, most int) Table {
	brief := v.Detail == Brief
	shown := min(len(objects), cmp.Or(v.MaxRows, len(objects)))
	return Table{
		LeftOut: len(objects) - shown,
		Columns: []Column{
			{Title: "Wave", Width: 6}, {Title: "Object", Address: true}, {Title: "Why", Width: 14}, {Title: "After (depends on it)", Address: true},
		},
		StackedTitle: "Wave  Object, why, and after what (depends on it)",
		Rows: each(objects[:shown], func(o report.Doomed) Row {
			why := join(plain(o.Reason.Words()), when(brief, code(o.Deposed)), when(o.Cyclic, badge(Error, "in a cycle")))
			after := code(o.After[:min(len(o.After), most)]...)
			more := when(len(o.After) > most, notes(fmt.Sprintf("and %d more", len(o.After)-most)))
			r := row(plain(strconv.Itoa(o.Wave)), code(text.Object(o.Address, when(!brief, o.Deposed))), why, join(after, more))
			r.Summary = strings.Join(report.Texts(why), ", ") + when(len(o.After) > 0, "; after "+report.List(o.After, most))
			return r
		}),
	}
}

// longestChain names the objects at both ends of a chain of two or more.
func longestChain(chain []string) Lines {
	const ends = 4
	n := len(chain)
	if n > 2*ends+1 {
		chain = slices.Concat(chain[:ends], []string{fmt.Sprintf("(%d more)", n-2*ends)}, chain[n-ends:])
	}
	return when(n > 1, Lines{{Label: "Longest chain:", Content: strings.Join(chain, " -> "), Kind: Value}})
}

// removal says what the code has against a removal. Each prevent_destroy is a
// finding too, so only the full view lists them again.
func removal(v View, r *report.Removal) []Block {
	references := each(r.References, func(use report.Reference) Row {
		return item(plain(fmt.Sprintf("%s  %s (%s%s: %s)", use.Position, use.Block, when(use.Indirect, "indirect "), use.Via.Words(), use.To)))
	})
	guards := each(r.Guards, func(g report.Guard) Row {
		return item(Lines{{Content: g.Address, Kind: Code, At: g.Position}}, plain(either(g.Holds, "holds", "is deleted with its block")))
	})
	codeWasRead := r.References != nil
	return []Block{
		Table{Title: "These blocks refer to what is removed:", Priority: Urgent, Rows: references},
		when(codeWasRead && len(references) == 0, plain("No other block in the code that was read refers to it.")),
		readers(r.Readers),
		Table{Title: "Guards against destruction (prevent_destroy):", Rows: when(v.Detail == Full, guards)},
		when(codeWasRead && len(guards) == 0, plain("No prevent_destroy in the code that was read guards it.")),
	}
}

// chains says how two addresses depend on each other.
func chains(v View, why *report.Why) []Section {
	sections := each(why.Chains, func(chain []report.Link) Section {
		steps := each(chain, func(link report.Link) Row {
			how := text.Join(", ", link.Via.Words(), link.String(), when(link.Unrecorded, "not recorded in state"))
			return item(when(v.Detail > Brief, join(code(link.From), plain("→"))), code(link.To), plain(" ("+how+")"))
		})
		from, to := chain[0].From, chain[len(chain)-1].To
		return Section{
			Title: "Chain", Headline: from + " depends on " + to + ", in " + report.Count(len(chain), "step"), Priority: Urgent, Prominent: true,
			Blocks: []Block{Table{Title: when(v.Detail == Brief, from), Bullet: "->", Rows: steps}},
		}
	})
	if len(sections) == 0 {
		return []Section{{Name: "Dependency", Title: "No chain", Headline: "neither " + why.Between[0] + " nor " + why.Between[1] + " depends on the other"}}
	}
	// The HTML diagram draws waves, and a chain has none.
	sections[0].Name, sections[0].GraphOf = "Dependency", when(v.Detail < Full, v.Stack)
	return sections
}
