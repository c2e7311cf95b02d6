package evidence

import (
	"iter"

	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/integrity"
)

// Owners yields each object in state that stands for a real one, with what
// identifies that within its provider and type. An identity is never printed.
func (s *Stack) Owners() iter.Seq2[*state.Object, integrity.Identity] {
	return func(yield func(*state.Object, integrity.Identity) bool) {
		for i, identity := range s.Identities {
			if s.State != nil && identity.ID != "" && !yield(&s.State.Objects[i], identity) {
				return
			}
		}
	}
}
