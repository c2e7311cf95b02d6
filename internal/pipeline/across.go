package pipeline

import (
	"github.com/tfstrata/tfstrata/internal/analysis/across"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/report"
)

// claims returns those of a stack, judged by its settings, and the true address of each.
// They leave the stack, and with it the reach of its redactor, so they are redacted here.
func (s *stack) claims() (claims []report.Claim, addresses []string) {
	claims = across.Claims(s.Stack)
	for i := range claims {
		c := &claims[i]
		s.settings.JudgeClaim(c, s.printed)
		c.Address, addresses = s.printed(c.Address), append(addresses, c.Address)
		if c.Accepted != nil {
			c.Accepted.Reason = s.printed(c.Accepted.Reason)
		}
	}
	return claims, addresses
}

// compareStacks adds the findings across the stacks of one run.
func compareStacks(stacks []*stack) {
	var claims []report.Claim
	var addresses []string
	var owners []*stack
	for _, s := range stacks {
		own, at := s.claims()
		claims, addresses = append(claims, own...), append(addresses, at...)
		for range own {
			owners = append(owners, s)
		}
	}
	for i, finding := range across.Findings(claims) {
		if finding != nil {
			finding.Address, finding.Accepted = addresses[i], nil // it is judged with the rest
			owners[i].Findings = append(owners[i].Findings, *finding)
		}
	}
}

// describeShard notes what merge needs in order to do as one run does.
func (j *Job) describeShard(stacks []*stack) {
	j.Shard.Settings = j.Settings.Exists()
	for _, s := range stacks {
		j.Shard.Order = append(j.Shard.Order, s.order)
		if j.Question.Asks(pass.Audit) {
			claims, _ := s.claims()
			j.Shard.Claims = append(append(j.Shard.Claims, across.Presence(s.Stack)), claims...)
		}
	}
}
