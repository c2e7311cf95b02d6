// Package rules is the catalogue of findings: each rule's id, severity, fix and
// manual page, defined once.
package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Rule is one kind of finding.
type Rule struct {
	ID       string
	Severity report.Severity
	// Summary says in one line when the rule fires.
	Summary string
	// Why says what goes wrong if the finding is left alone.
	Why string
	// Fix is the general remedy. A finding may carry a more exact one.
	Fix string
	// Example is optional: code that shows the mistake or its fix, printed as it is.
	Example string
}

var catalogue = map[string]*Rule{}

func define(rule Rule) *Rule {
	catalogue[rule.ID] = &rule
	return &rule
}

// All returns every rule, by id.
func All() []*Rule {
	var all []*Rule
	for _, id := range slices.Sorted(maps.Keys(catalogue)) {
		all = append(all, catalogue[id])
	}
	return all
}

// Find returns the rule with an id, or nil.
func Find(id string) *Rule { return catalogue[id] }

// Finding makes a finding with the rule's severity and general fix.
func (r *Rule) Finding(address string, at report.Position, format string, args ...any) report.Finding {
	return report.Finding{
		Rule: r.ID, Severity: r.Severity, Address: address, Position: at, Message: fmt.Sprintf(format, args...), Fix: r.Fix,
	}
}
