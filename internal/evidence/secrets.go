package evidence

import (
	"github.com/tfstrata/tfstrata/internal/redact"
)

// Redactor returns a redactor that knows every secret in the evidence.
func (s *Stack) Redactor() *redact.Redactor {
	r := s.Secrets
	if r == nil {
		r = redact.New()
	}
	r.UseSchemas(s.Schemas)
	r.LearnAddresses(s.addresses)
	if s.State != nil {
		r.LearnOutputs(s.State.Outputs)
	}
	for _, plan := range append(s.Plans(), s.Unmasked) {
		if plan != nil {
			r.LearnPlan(plan.JSON)
		}
	}
	if evaluator := s.Evaluator(); evaluator != nil {
		for _, secret := range evaluator.Secrets() {
			r.Learn(secret.Name, secret.JSON)
		}
		for _, literal := range evaluator.Literals() {
			r.LearnLiteral(literal.Resource, literal.Names, literal.Text)
		}
	}
	return r
}

func (s *Stack) addresses(yield func(string) bool) {
	for i := 0; s.State != nil && i < len(s.State.Objects); i++ {
		if !yield(s.State.Objects[i].Address.String()) {
			return
		}
	}
}

// LacksMarks reports whether the state may not mark what providers call sensitive.
// A pulled state names the puller as its writer, so nothing tells how old it is.
func (s *Stack) LacksMarks() bool {
	switch {
	case s.State == nil:
		return false
	case s.StateSource == "plan":
		return redact.LacksMarks(s.FullestPlan().JSON.TerraformVersion)
	default:
		return s.StateSource == "pull" || redact.LacksMarks(s.State.TerraformVersion)
	}
}
