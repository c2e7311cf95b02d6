package health

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
)

func init() {
	pass.Register(pass.Pass{Topic: pass.Secrets, Needs: evidence.Needs{State: true, Attributes: true}, Run: listSecrets})
}

// listSecrets lists where they sit in state. A copy shows only once all of them
// have been learnt, so this is a second pass over the attributes.
func listSecrets(c *pass.Context) {
	if c.Out.State == nil || c.Encrypted || c.StateSource == "plan" {
		return
	}
	r := c.Secrets()
	if c.Schemas != nil { // they come after the state was read
		for object := range c.ObjectsWithAttributes() {
			r.LearnObject(object)
		}
	}
	secrets := r.Locate(c.ObjectsWithAttributes())
	for _, name := range slices.Sorted(maps.Keys(c.State.Outputs)) {
		secrets = append(secrets, r.LocateInOutput(name, c.State.Outputs[name])...)
	}
	c.Out.State.Secrets = secrets
}
