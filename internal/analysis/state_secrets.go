package analysis

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/internal/report"
)

// secrets lists where they sit in state. A copy shows only once all of them
// have been learnt, so this is a second pass over the attributes.
func (a analysis) secrets(r *redact.Redactor) {
	if !a.question.audit() || a.State == nil || a.Encrypted || a.StateSource == "plan" {
		return
	}
	if a.Schemas != nil { // they come after the state was read
		for i := range a.State.Objects {
			r.LearnObject(&a.State.Objects[i])
		}
	}
	secrets := []report.Secret{}
	for i := range a.State.Objects {
		secrets = append(secrets, r.Locate(&a.State.Objects[i])...)
	}
	for _, name := range slices.Sorted(maps.Keys(a.State.Outputs)) {
		secrets = append(secrets, r.LocateInOutput(name, a.State.Outputs[name])...)
	}
	a.out.State.Secrets = secrets
}
