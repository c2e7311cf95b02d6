package redact

import (
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/tf/config"
)

// LearnEvidence learns the secrets in all of a stack's evidence but the attributes
// in state, which are learnt while that is read. The evaluator is nil with no code.
func (r *Redactor) LearnEvidence(s *evidence.Stack, evaluator *config.Evaluator) {
	r.UseSchemas(s.Schemas)
	r.LearnAddresses(func(yield func(string) bool) {
		for i := 0; s.State != nil && i < len(s.State.Objects); i++ {
			if !yield(s.State.Objects[i].Address.String()) {
				return
			}
		}
	})
	if s.State != nil {
		r.LearnOutputs(s.State.Outputs)
	}
	if s.Unit != nil {
		r.learnUnit(s)
	}
	for _, plan := range append(s.Plans(), s.Unmasked) {
		if plan != nil {
			r.LearnPlan(plan.JSON)
		}
	}
	if evaluator != nil {
		for _, secret := range evaluator.Secrets() {
			r.Learn(secret.Name, secret.JSON)
		}
		for _, literal := range evaluator.Literals() {
			r.LearnLiteral(literal.Resource, literal.Names, literal.Text)
		}
	}
}

// learnUnit takes in what a plan does not tell: an input that the module does not declare, or
// had at the base revision, and that a dependency's output was sensitive before it became an input.
func (r *Redactor) learnUnit(s *evidence.Stack) {
	for _, outputs := range s.Unit.Outputs {
		r.LearnOutputs(outputs)
	}
	for _, entry := range slices.Concat(s.Inputs.Env, s.Unit.BaseEnv) {
		if assignment, ok := strings.CutPrefix(entry, "TF_VAR_"); ok && !strings.Contains(entry, config.UnknownText) {
			name, text, _ := strings.Cut(assignment, "=")
			r.learnValue(name, text, false)
		}
	}
}

// StateLacksMarks reports whether the state may not mark what providers call sensitive.
// A pulled state names the puller as its writer, so nothing tells how old it is.
func StateLacksMarks(s *evidence.Stack) bool {
	switch {
	case s.State == nil:
		return false
	case s.StateSource == "plan":
		return LacksMarks(s.FullestPlan().JSON.TerraformVersion)
	default:
		return s.StateSource == "pull" || LacksMarks(s.State.TerraformVersion)
	}
}

// Detach lets go of the state and the schemas, so that a fleet can keep a redactor
// for each stack. Nothing is learnt after it.
func (r *Redactor) Detach() {
	for _, key := range r.pendingKeys() {
		r.number(key)
	}
	r.schemas = schemas{}
}
