package sarif

import (
	"crypto/sha256"
	"fmt"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/tfstrata/tfstrata/internal/render/text"
	"github.com/tfstrata/tfstrata/internal/report"
)

var baselineStates = map[report.AgeStatus]string{report.New: "new", report.Ongoing: "unchanged"}

func result(s *report.Stack, f report.Finding, seen occurrences) *sarif.Result {
	// The stack is named, as the file may be a module that several stacks share.
	sentence := s.Title() + ": " + f.Message
	if f.Address != "" {
		sentence = f.Address + " in " + sentence
	}
	sentence = text.Visible(sentence)
	if f.Fix != "" {
		sentence += "\nFix: " + f.Fix
	}
	fingerprint := seen.fingerprint(s, f)
	r := sarif.NewRuleResult(f.Rule).WithLevel(level(f.Severity)).WithMessage(message(sentence)).AddLocation(location(s, f))
	// GitHub reads only its own key, and would fill it from the line's text, which
	// is the same for every attribute of a resource.
	r.PartialFingerprints = map[string]string{"tfstrata/v1": fingerprint, "primaryLocationLineHash": fingerprint}
	if f.History != nil && baselineStates[f.History.Status] != "" {
		r.WithBaselineState(baselineStates[f.History.Status])
	}
	if f.Accepted != nil {
		r.AddSuppression(sarif.NewSuppression().WithKind("external").WithStatus("accepted").
			WithJustification(text.Visible(text.Standing(nil, f.Accepted)[0])))
	}
	return r
}

// occurrences counts the findings of one stack that nothing else tells apart.
type occurrences map[[sha256.Size]byte]int

// fingerprint leaves out what changes while the finding stays: its position, its
// message and its severity. Changing the formula would reopen every user's dismissed alerts.
func (seen occurrences) fingerprint(s *report.Stack, f report.Finding) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{home(s), s.Workspace, f.Rule, f.Address, f.Path}))
	seen[sum]++
	return fmt.Sprintf("%x:%d", sum[:16], seen[sum])
}
