// Package focus narrows a stack's report to the objects that the user asked about.
package focus

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
)

// focus remembers which of its addresses the report had anything about.
type focus struct {
	wanted []selector.Selector
	isMet  []bool
	// former are the addresses that wanted objects have in state, where no moved block says so.
	former selector.Set
}

// Narrow keeps what is about the question's Only, and the findings on the stack as a whole.
// The rest then counts as not checked. An address that no side has is an error, as a typo must not pass for clean.
func Narrow(out *report.Stack, q pass.Question, sides ...*facts.Facts) {
	if len(q.Only) == 0 {
		return
	}
	f := &focus{wanted: q.Only, isMet: make([]bool, len(q.Only))}
	f.followMoves(out.Moves)
	f.findings(out)
	f.sections(out)
	f.destroy(out.Destroy)
	for i, address := range f.wanted {
		err := resolve(address, sides)
		switch {
		case f.isMet[i] || err == nil || len(out.Errors) > 0:
		case q.InFleet:
			out.NotChecked = append(out.NotChecked, absence(address))
		default:
			out.Errors = append(out.Errors, "--address: "+err.Error())
			out.Drift, out.Pending, out.Destroy, out.Diff = nil, nil, nil, nil // empty, they would say that nothing changed
		}
	}
	out.NotChecked = append(out.NotChecked, "all but "+strings.Join(report.Texts(f.wanted), ", ")+": --address leaves the rest out of this report")
}

func absence(address selector.Selector) string {
	return address.String() + ": the stack has no such address"
}

// Nowhere returns the error of an address that no stack of a whole fleet has, if there is one.
func Nowhere(stacks []*report.Stack, q pass.Question) error {
	for _, address := range q.Only {
		if len(stacks) > 1 && !slices.ContainsFunc(stacks, func(s *report.Stack) bool { return !slices.Contains(s.NotChecked, absence(address)) }) {
			return fmt.Errorf("--address: no stack has %s: `tfstrata query -R -r '.[].address'` lists the addresses", address)
		}
	}
	return nil
}

func resolve(address selector.Selector, sides []*facts.Facts) (err error) {
	for _, side := range sides {
		var objects []*state.Object
		if side.State != nil {
			for i := range side.State.Objects {
				objects = append(objects, &side.State.Objects[i])
			}
		}
		_, err = address.Resolve(objects, side.Code)
		if err == nil {
			return nil
		}
	}
	return err
}

// concerns reports whether an address is within one that is wanted, or is a block that holds one.
func (f *focus) concerns(text string) bool {
	address, err := selector.Parse(text)
	if err != nil {
		return false
	}
	concerned := f.former.Nests(address)
	for i, wanted := range f.wanted {
		concerned = concerned || address.Contains(wanted)
		if wanted.Contains(address) {
			concerned, f.isMet[i] = true, true
		}
	}
	return concerned
}

// followMoves makes a renamed object's destroy a matter of its new address too.
func (f *focus) followMoves(moves []report.Move) {
	for _, move := range moves {
		if from, err := selector.Parse(move.From); err == nil && f.concerns(move.To) {
			f.former.Add(from)
		}
	}
}

// namePattern matches a text that speaks of a wanted address.
func (f *focus) namePattern() *regexp.Regexp {
	var names []string
	for _, wanted := range f.wanted {
		names = append(names, regexp.QuoteMeta(wanted.String()))
	}
	return regexp.MustCompile(`(^|[^\w.-])(` + strings.Join(names, "|") + `)($|[^\w-])`)
}

// keep drops the elements of a list that are about other objects. A list that was there stays there, if empty.
func keep[T any](f *focus, list *[]T, addresses func(T) []string) {
	*list = slices.DeleteFunc(*list, func(element T) bool { return !slices.ContainsFunc(addresses(element), f.concerns) })
}

// findings keeps one on another object if it speaks of a wanted one, as that of an uncertain rename does.
func (f *focus) findings(out *report.Stack) {
	named := f.namePattern()
	out.Findings = slices.DeleteFunc(out.Findings, func(finding report.Finding) bool {
		_, notAResource := addr.ParseInstance(finding.Address)
		module, notAModule := addr.ParseModuleInstance(finding.Address)
		isOnAnObject := notAResource == nil || notAModule == nil && !module.IsRoot()
		return isOnAnObject && !f.concerns(finding.Address) && !slices.ContainsFunc(finding.Related, f.concerns) && !named.MatchString(finding.Message+"\n"+finding.Fix)
	})
}

func (f *focus) sections(out *report.Stack) {
	keep(f, &out.Drift, func(d report.Drift) []string { return []string{d.Address} })
	keep(f, &out.Pending, func(p report.Pending) []string { return []string{p.Address} })
	keep(f, &out.Ignores, func(i report.Ignore) []string { return []string{i.Address} })
	keep(f, &out.Moves, func(m report.Move) []string { return []string{m.From, m.To} })
	out.PendingOutputs, out.WithMoves = nil, nil // both are of the whole stack
	if out.State != nil {
		keep(f, &out.State.Secrets, func(s report.Secret) []string { return []string{s.Address} })
	}
	if out.Diff != nil {
		keep(f, &out.Diff.Objects, func(o report.ObjectChange) []string { return []string{o.Address, o.From} })
		out.Diff.Outputs, out.Diff.Respelled = out.Diff.Outputs[:0], 0
	}
	if out.Noise != nil && len(out.Noise.Items) == 0 {
		out.Noise = nil // its count is of the whole stack
	} else if out.Noise != nil {
		keep(f, &out.Noise.Items, func(at report.Place) []string { return []string{at.Address} })
		out.Noise.Count = len(out.Noise.Items)
	}
}

// destroy leaves each object in the wave that it has in the whole stack.
func (f *focus) destroy(d *report.Destroy) {
	if d == nil || d.Why != nil {
		return
	}
	keep(f, &d.Objects, func(o report.Doomed) []string { return []string{o.Address} })
	keep(f, &d.Replaced, func(o report.Doomed) []string { return []string{o.Address} })
	keep(f, &d.Released, func(o report.Released) []string { return []string{o.Address} })
	keep(f, &d.Dependents, func(o report.Dependent) []string { return append([]string{o.Address}, o.DependsOn...) })
	keep(f, &d.Graph.Nodes, func(n report.Node) []string { return []string{n.Address} })
	d.Graph.Edges = slices.DeleteFunc(d.Graph.Edges, func(e report.Edge) bool { return !f.concerns(e.From) || !f.concerns(e.To) })
	if slices.ContainsFunc(d.LongestChain, func(address string) bool { return !f.concerns(address) }) {
		d.LongestChain = []string{}
	}
}
