package settings

import (
	"cmp"
	"time"

	"github.com/tfstrata/tfstrata/internal/report"
)

// Judge gives the findings on a target their severities, and marks those that
// are accepted.
// It may be called again when findings are added: what is accepted stays so.
func (f *File) Judge(target string, s *report.Stack, now time.Time) {
	var accepts []accept
	for _, a := range f.accepts {
		if f.matches(a.stack, target) && !a.expired(now) {
			accepts = append(accepts, a)
		}
	}
	judge := func(rule, address, path string, severity *report.Severity) *report.Acceptance {
		*severity = cmp.Or(f.severities[rule], *severity)
		for _, a := range accepts {
			if (a.rule == "" || a.rule == rule) && a.address.MatchString(address) && a.path.MatchString(path) {
				return &a.Acceptance
			}
		}
		return nil
	}
	for i := range s.Findings {
		finding := &s.Findings[i]
		finding.Accepted = cmp.Or(judge(finding.Rule, finding.Address, finding.Path, &finding.Severity), finding.Accepted)
	}
	for i := range s.Drift {
		entry := &s.Drift[i]
		entry.Accepted = cmp.Or(judge(entry.Rule, entry.Address, entry.Path, &entry.Severity), entry.Accepted)
	}
}

func (a accept) expired(now time.Time) bool { return !a.until.IsZero() && !now.Before(a.until) }

// Accepts says what became of each accept block that bears on the judged stacks,
// which are given with their targets. One is unused only where every stack that
// it names was checked to the end.
func (f *File) Accepts(stacks []*report.Stack, targets []string, now time.Time) []report.Accept {
	matches := map[int]int{}
	for _, s := range stacks {
		for _, finding := range s.Findings {
			if finding.Accepted != nil {
				matches[finding.Accepted.Line]++
			}
		}
	}
	var list []report.Accept
	for _, a := range f.accepts {
		bears, whole := false, true
		for i, s := range stacks {
			if f.matches(a.stack, targets[i]) {
				bears, whole = true, whole && s.Complete
			}
		}
		entry := report.Accept{Acceptance: a.Acceptance, Matches: matches[a.Line]}
		switch {
		case a.expired(now):
			entry.Status = report.AcceptExpired
		case entry.Matches > 0:
			entry.Status = report.AcceptUsed
		case bears && whole || !bears && !f.namesAFolder(a.stack):
			entry.Status = report.AcceptUnused
		default:
			continue
		}
		list = append(list, entry)
	}
	return list
}
