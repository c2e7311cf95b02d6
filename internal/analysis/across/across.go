// Package across holds the rules that compare stacks with each other. They work on
// claims, which are small enough for the report of a shard to carry.
package across

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/report"
)

// comparison is a rule, and how it judges the claims that share a key.
type comparison struct {
	rule *report.Rule
	// compare calls find for each claim of a group that is a finding.
	compare func(group []*report.Claim, find finder)
}

type finder func(claim *report.Claim, format string, args ...any)

var comparisons = map[string]comparison{}

func register(rule *report.Rule, compare func([]*report.Claim, finder)) {
	comparisons[rule.ID] = comparison{rule, compare}
}

// IsRule reports whether a rule is one of these.
func IsRule(id string) bool { return comparisons[id].rule != nil }

func claim(s *report.Stack, rule *report.Rule, address, key string, values ...string) report.Claim {
	return report.Claim{Stack: s.Name, Workspace: s.Workspace, Rule: rule.ID, Severity: rule.Severity, Address: address, Key: key, Values: values}
}

// Claims returns those of a stack, in the order in which their findings are listed.
func Claims(s *report.Stack) []report.Claim {
	return slices.Concat(providerClaims(s), lineageClaims(s), objectClaims(s))
}

// Presence returns the claim that a stack was run.
func Presence(s *report.Stack) report.Claim {
	c := report.Claim{Stack: s.Name, Workspace: s.Workspace}
	if len(s.Errors) > 0 {
		c.Values = []string{"incomplete"}
	}
	return c
}

// Stacks returns, by title, a stack for each that the claims name, with the findings
// that they become. It has an error if it did not finish.
func Stacks(claims []report.Claim) map[string]*report.Stack {
	stacks := map[string]*report.Stack{}
	for i, finding := range Findings(claims) {
		c := &claims[i]
		s := cmp.Or(stacks[c.Title()], &report.Stack{Name: c.Stack, Workspace: c.Workspace})
		stacks[c.Title()] = s
		if finding != nil {
			s.Findings = append(s.Findings, *finding)
		} else if c.Rule == "" {
			s.Errors = c.Values
		}
	}
	return stacks
}

// Findings returns the finding that each claim becomes, or nil. A claim of a rule that
// this release lacks becomes none.
func Findings(claims []report.Claim) []*report.Finding {
	groups := map[[2]string][]*report.Claim{}
	for i, c := range claims {
		groups[[2]string{c.Rule, c.Key}] = append(groups[[2]string{c.Rule, c.Key}], &claims[i])
	}
	found := map[*report.Claim]*report.Finding{}
	for key, group := range groups {
		if by := comparisons[key[0]]; by.rule != nil && len(group) > 1 {
			by.compare(group, func(c *report.Claim, format string, args ...any) {
				found[c] = new(by.rule.Finding(c.Address, c.Position, format, args...))
				found[c].Severity, found[c].Accepted = c.Severity, c.Accepted
			})
		}
	}
	findings := make([]*report.Finding, len(claims))
	for i := range claims {
		findings[i] = found[&claims[i]]
	}
	return findings
}
