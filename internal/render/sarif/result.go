package sarif

import (
	"crypto/sha256"
	"fmt"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/tfstrata/tfstrata/internal/render/repopath"
	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

var baselineStates = map[report.AgeStatus]string{report.New: "new", report.Ongoing: "unchanged"}

// alert is a finding of a stack, with the identity that it keeps from run to run.
type alert struct {
	report.Finding
	stack       *report.Stack
	fingerprint string
}

func (a alert) result() *sarif.Result {
	sentence := a.Message
	if a.stack != wholeRun {
		// The stack is named, as the file may be a module that several stacks share.
		sentence = a.stack.Title() + ": " + sentence
	}
	if a.Address != "" {
		sentence = a.Address + " in " + sentence
	}
	sentence = text.Visible(sentence)
	if a.Fix != "" {
		sentence += "\nFix: " + a.Fix
	}
	r := sarif.NewRuleResult(a.Rule).WithLevel(level(a.Severity)).WithMessage(message(sentence)).AddLocation(location(a.stack, a.Finding))
	// The key primaryLocationLineHash is GitHub's own. Its upload action fills it in, and warns of any other value.
	r.PartialFingerprints = map[string]string{"tfstrata/v1": a.fingerprint}
	if a.History != nil && baselineStates[a.History.Status] != "" {
		r.WithBaselineState(baselineStates[a.History.Status])
	}
	return r
}

// occurrences counts the findings of one stack that nothing else tells apart.
type occurrences map[[sha256.Size]byte]int

// alert gives a finding a fingerprint without what changes while it stays: its position, its
// message and its severity. Changing the formula would reopen every user's dismissed alerts.
func (seen occurrences) alert(s *report.Stack, f report.Finding) alert {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{repopath.Home(s), s.Workspace, f.Rule, f.Address, f.Path}))
	seen[sum]++
	return alert{f, s, fmt.Sprintf("%x:%d", sum[:16], seen[sum])}
}
