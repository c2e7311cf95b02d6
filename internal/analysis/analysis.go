// Package analysis turns evidence into a report, by running the passes that a
// question calls for. Each folder beside pass, facts, focus and rename is a family of them.
package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/focus"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"

	// Each family registers its passes and rules.
	_ "github.com/tfstrata/tfstrata/internal/analysis/across"
	_ "github.com/tfstrata/tfstrata/internal/analysis/between"
	_ "github.com/tfstrata/tfstrata/internal/analysis/destroy"
	_ "github.com/tfstrata/tfstrata/internal/analysis/diff"
	_ "github.com/tfstrata/tfstrata/internal/analysis/drift"
	_ "github.com/tfstrata/tfstrata/internal/analysis/health"
	_ "github.com/tfstrata/tfstrata/internal/analysis/lock"
	_ "github.com/tfstrata/tfstrata/internal/analysis/pending"
	"github.com/tfstrata/tfstrata/internal/analysis/refactor"
)

// Needs returns the evidence that it takes to answer a question.
func Needs(q pass.Question) evidence.Needs {
	needs := evidence.Needs{Provenance: q.Asks(pass.Audit)}
	for _, p := range pass.For(q) {
		needs = needs.Union(p.Needs)
	}
	if q.CodeOnly {
		return evidence.Needs{CodeOnly: true, Lock: needs.Lock, Provenance: needs.Provenance, Reads: needs.Reads, ReadersOfChanges: needs.ReadersOfChanges}
	}
	return needs
}

// Stack answers a question. The report that it returns is not yet redacted.
func Stack(f *facts.Facts, q pass.Question) *report.Stack {
	c := pass.NewContext(f, q)
	out := c.Out
	out.Workspace, out.Path, out.Binary = f.Workspace, f.Path, (*report.Binary)(f.Binary)
	out.Provenance, out.Notes, out.Errors = provenanceOf(f.Provenance), slices.Clone(f.Notes), append(out.Errors, f.Errors...)
	out.NotChecked = append(out.NotChecked, f.Missing.Parts...)
	for _, p := range pass.For(q) {
		p.Run(c)
	}
	// An audit may have gaps, but not gaps alone.
	if q.Asks(pass.Audit) && !f.Missing.Expected && len(out.Errors) == 0 && out.State == nil && out.Destroy == nil && f.Lock == nil && out.Drift == nil && out.Ignores == nil {
		why := f.Missing.State
		if q.CodeOnly {
			why = f.Missing.Code
		}
		out.Errors = append(out.Errors, cmp.Or(why, "the evidence holds nothing to audit: give the stack's folder"))
	}
	if q.Asks(pass.Audit) && !f.Live && !f.CodeOnly && f.Code != nil && f.State == nil && len(f.Plans()) == 0 {
		c.Note("With no state at hand, --code-only gives a shorter report of what the code shows.")
	}
	focus.Narrow(out, q, f)
	if f.Unit != nil {
		placeInRepository(out, f.Stack)
	}
	out.Conclude()
	return out
}

// ProposedBlocks returns the moved blocks that check finds missing, as HCL, or "".
func ProposedBlocks(f *facts.Facts) string {
	return refactor.ProposedBlocks(pass.NewContext(f, pass.Question{Topics: pass.Refactor}))
}

func provenanceOf(p *evidence.Provenance) *report.Provenance {
	if p == nil {
		return nil
	}
	out := &report.Provenance{CapturedAt: p.CapturedAt, GitRevision: p.GitRevision, GitDirty: p.GitDirty, Bundle: p.Bundle, Evidence: []report.Digest{}}
	for _, name := range slices.Sorted(maps.Keys(p.Digests)) {
		out.Evidence = append(out.Evidence, report.Digest{Name: name, SHA256: p.Digests[name]})
	}
	return out
}
