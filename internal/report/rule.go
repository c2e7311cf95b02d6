package report

import (
	"fmt"
	"maps"
	"slices"
)

// Rule is one kind of finding.
type Rule struct {
	ID       string
	Severity Severity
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

// Define adds a rule to the catalogue. It is called beside the code that detects the rule.
func Define(rule Rule) *Rule {
	catalogue[rule.ID] = &rule
	return &rule
}

// Rules returns every rule, by id.
func Rules() []*Rule {
	var all []*Rule
	for _, id := range slices.Sorted(maps.Keys(catalogue)) {
		all = append(all, catalogue[id])
	}
	return all
}

// FindRule returns the rule with an id, or nil.
func FindRule(id string) *Rule { return catalogue[id] }

// Finding makes a finding with the rule's severity and general fix.
func (r *Rule) Finding(address string, at Position, format string, args ...any) Finding {
	return Finding{
		Rule: r.ID, Severity: r.Severity, Address: address, Position: at, Message: fmt.Sprintf(format, args...), Fix: r.Fix,
	}
}
