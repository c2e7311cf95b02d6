package settings

import (
	"cmp"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
)

// InForce is what the settings say of one stack's findings at one time. A bundle
// stores it, so add fields and change none.
type InForce struct {
	Severities map[string]report.Severity `json:"severities,omitempty"`
	Accepts    []Accept                   `json:"accepts,omitempty"`
}

// Accept is an accept block that a report on the stack lists.
type Accept struct {
	report.Acceptance
	Rule    string `json:"rule,omitempty"`
	Address glob   `json:"address"`
	Path    glob   `json:"path"`
	Expired bool   `json:"expired,omitempty"`
	// Stray is set where the block names no stack that exists.
	Stray bool `json:"stray,omitempty"`
}

// InForce returns the settings for a target at a time.
func (f *File) InForce(target string, now time.Time) InForce {
	in := InForce{Severities: f.severities}
	for _, block := range f.accepts {
		a, bears := block.Accept, f.matches(block.stack, target)
		a.Expired = !block.until.IsZero() && !now.Before(block.until)
		a.Stray = !bears && !block.namesAFolder()
		if bears || a.Expired || a.Stray {
			in.Accepts = append(in.Accepts, a)
		}
	}
	return in
}

// Judge gives a stack's findings their severities, and marks those that are
// accepted. What is accepted already stays so. printed says how a place is printed.
func (in InForce) Judge(s *report.Stack, printed func(string) string) {
	for i := range s.Findings {
		f := &s.Findings[i]
		f.Severity, f.Accepted = cmp.Or(in.Severities[f.Rule], f.Severity), cmp.Or(f.Accepted, in.accept(f.Rule, f.Address, f.Path, printed))
	}
	for i := range s.Drift {
		d := &s.Drift[i]
		d.Severity, d.Accepted = cmp.Or(in.Severities[d.Rule], d.Severity), cmp.Or(d.Accepted, in.accept(d.Rule, d.Address, d.Path, printed))
	}
}

// JudgeClaim is [InForce.Judge] for the finding that a claim may become.
func (in InForce) JudgeClaim(c *report.Claim, printed func(string) string) {
	if c.Rule != "" {
		c.Severity, c.Accepted = cmp.Or(in.Severities[c.Rule], c.Severity), cmp.Or(c.Accepted, in.accept(c.Rule, c.Address, "", printed))
	}
}

func (in InForce) accept(rule, address, path string, printed func(string) string) *report.Acceptance {
	for _, a := range in.Accepts {
		if !a.Expired && !a.Stray && (a.Rule == "" || a.Rule == rule) && a.Address.matches(address, printed) && a.Path.matches(path, printed) {
			return &a.Acceptance
		}
	}
	return nil
}
