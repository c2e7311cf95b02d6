// Package analysis turns evidence into a report. It is pure: no I/O, no clock.
package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/selector"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Question says which sections to fill, and how.
type Question struct {
	State, Order, Lock, Drift bool
	// Check judges a refactor, and Strict finds fault with any change.
	Check, Strict bool
	// Identities adds a digest of each real object, for stacks to be compared by.
	Identities bool
	// All orders a full destroy.
	All bool
	// Remove orders the destroy of just these, and Why looks for a chain between its two.
	Remove, Why []selector.Selector
	// Verify holds the provider packages to their hashes, as an audit always does.
	Verify bool
	// ListNoise lists the noise, which is otherwise only counted.
	ListNoise bool
	// NoValues leaves every attribute value out.
	NoValues bool
}

// audit reports whether several things are asked at once. One that the evidence
// cannot answer is then a gap, where alone it is a failure.
func (q Question) audit() bool { return q.State && q.Drift }

// analysis is the work on one stack.
type analysis struct {
	*evidence.Stack
	question Question
	out      *report.Stack
}

// Stack answers a question. The report that it returns is redacted.
func Stack(e *evidence.Stack, q Question) *report.Stack {
	out := newStack(e.Name)
	out.Workspace, out.Path = e.Workspace, e.Path
	out.Binary, out.Provenance = e.Binary, e.Provenance
	out.Notes = slices.Clone(e.Notes)
	out.Errors = append(out.Errors, e.Errors...)
	a := analysis{e, q, out}
	if q.State {
		a.state()
	}
	if q.Order {
		a.order()
	}
	if q.Lock {
		a.lock()
	}
	if q.Drift {
		a.drift()
	}
	if q.Check {
		a.check()
	}
	if q.Identities {
		a.identities()
	}
	a.baseline()
	a.requireAnAnswer()
	a.dropRepeats()
	redactor := e.Redactor()
	a.secrets(redactor)
	return a.finish(redactor)
}

// newStack has empty lists where the JSON must not say null.
func newStack(name string) *report.Stack {
	return &report.Stack{Name: name, Errors: []string{}, NotChecked: []string{}, Findings: []report.Finding{}}
}

// finish redacts the report and sums it up.
func (a analysis) finish(redactor *redact.Redactor) *report.Stack {
	redactor.Stack(a.out)
	if a.question.NoValues {
		redact.DropValues(a.out)
	}
	a.out.Conclude()
	return a.out
}

// baseline notes what a history compares between runs.
func (a analysis) baseline() {
	a.out.Baseline.Absent = a.NoState
	if s := a.WholeState(); s != nil && s.Digest != "" && !s.Shown {
		a.out.Baseline = report.Baseline{Lineage: s.Lineage, Serial: s.Serial, Digest: s.Digest, Managed: s.Counts().Managed}
	}
}

// gap records something that the evidence cannot show.
func (a analysis) gap(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(a.out.NotChecked, text) {
		a.out.NotChecked = append(a.out.NotChecked, text)
	}
}

func (a analysis) note(format string, args ...any) {
	a.out.Notes = append(a.out.Notes, fmt.Sprintf(format, args...))
}

// unanswered records a whole section that the evidence cannot fill.
func (a analysis) unanswered(section, why string) {
	why = cmp.Or(why, "the evidence for it could not be read")
	a.gap("%s: %s", section, why)
	if !a.question.audit() && len(a.out.Errors) == 0 {
		a.out.Errors = append(a.out.Errors, why)
	}
}

// requireAnAnswer fails an audit that has nothing but gaps.
func (a analysis) requireAnAnswer() {
	out := a.out
	if a.question.audit() && len(out.Errors) == 0 && out.State == nil && out.Destroy == nil && a.Lock == nil && out.Drift == nil {
		out.Errors = append(out.Errors, cmp.Or(a.Missing.State, "the evidence holds nothing to audit: give the stack's folder"))
	}
}

// unreadModules records the modules whose code is missing from a section.
func (a analysis) unreadModules(section string) {
	if a.Code == nil {
		return
	}
	for _, call := range a.Code.Unloaded {
		a.gap("%s in %s: %s", section, call.Address, call.Why)
	}
}

func (a analysis) find(finding report.Finding) { a.out.Findings = append(a.out.Findings, finding) }

// positionOf returns where the code sets an attribute, or else declares its resource.
func (a analysis) positionOf(resource addr.Resource, path addr.Path) report.Position {
	if a.Code == nil || a.Code.Resource(resource) == nil {
		return report.Position{}
	}
	block := a.Code.Resource(resource)
	var argument config.Pos
	if len(path) > 0 {
		argument = block.ArgumentPos(path[0].Attr)
	}
	return report.Position(cmp.Or(argument, block.Pos))
}
