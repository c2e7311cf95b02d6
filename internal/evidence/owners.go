package evidence

import (
	"iter"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/integrity"
)

// StateIdentities returns those of State.Objects, one each, or nil. A state that was refused
// may have left some behind, which say nothing of a plan's state in its place.
func (s *Stack) StateIdentities() []integrity.Identity {
	if s.State == nil || s.StateSource == "plan" {
		return nil
	}
	return s.Identities
}

// Owners yields each object in state that stands for a real one, with what
// identifies that within its provider and type. An identity is never printed.
func (s *Stack) Owners() iter.Seq2[*state.Object, integrity.Identity] {
	return func(yield func(*state.Object, integrity.Identity) bool) {
		for i, identity := range s.StateIdentities() {
			if identity.ID != "" && !yield(&s.State.Objects[i], identity) {
				return
			}
		}
	}
}
