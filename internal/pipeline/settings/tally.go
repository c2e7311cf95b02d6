package settings

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Tally works out what became of each accept block, over the stacks of a run or
// the reports of its shards.
type Tally struct {
	accepts []report.Accept
	// Undecided names the blocks that bear on a stack that did not finish, and so cannot be called unused.
	Undecided []report.Position
}

// AddStack takes in the blocks that were in force for a stack.
func (t *Tally) AddStack(in InForce, complete bool) {
	for _, a := range in.Accepts {
		status := report.AcceptUnused
		if a.Expired {
			status = report.AcceptExpired
		} else if !complete && !a.Stray && !slices.Contains(t.Undecided, a.Position) {
			t.Undecided = append(t.Undecided, a.Position)
		}
		t.add(report.Accept{Acceptance: a.Acceptance, Status: status})
	}
}

// AddReport takes in the blocks that a report lists. What one shard left unused, another may use.
func (t *Tally) AddReport(r *report.Report) {
	for _, a := range r.Accepts {
		t.add(a)
	}
	if r.Shard != nil {
		t.Undecided = append(t.Undecided, r.Shard.Undecided...)
	}
}

// add takes in a block, unless it has been met, and returns its entry.
func (t *Tally) add(a report.Accept) *report.Accept {
	at := slices.IndexFunc(t.accepts, func(other report.Accept) bool { return other.Acceptance == a.Acceptance })
	if at < 0 {
		at, a.Matches = len(t.accepts), 0
		t.accepts = append(t.accepts, a)
	}
	if a.Status == report.AcceptExpired {
		t.accepts[at].Status = a.Status
	}
	return &t.accepts[at]
}

// Count counts the accepted findings, and returns the blocks of which something can be said.
func (t *Tally) Count(stacks []*report.Stack) []report.Accept {
	for _, s := range stacks {
		for _, finding := range s.Findings {
			if finding.Accepted != nil {
				a := t.add(report.Accept{Acceptance: *finding.Accepted})
				a.Status, a.Matches = report.AcceptUsed, a.Matches+1
			}
		}
	}
	slices.SortStableFunc(t.accepts, func(a, b report.Accept) int { return cmp.Compare(a.Line, b.Line) })
	return slices.DeleteFunc(t.accepts, func(a report.Accept) bool {
		return a.Status == report.AcceptUnused && slices.Contains(t.Undecided, a.Position)
	})
}
