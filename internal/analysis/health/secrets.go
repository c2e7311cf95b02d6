package health

import (
	"maps"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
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
		for i := range c.State.Objects {
			r.LearnObject(&c.State.Objects[i])
		}
	}
	secrets := []report.Secret{}
	for i := range c.State.Objects {
		secrets = append(secrets, r.Locate(&c.State.Objects[i])...)
	}
	for _, name := range slices.Sorted(maps.Keys(c.State.Outputs)) {
		secrets = append(secrets, r.LocateInOutput(name, c.State.Outputs[name])...)
	}
	c.Out.State.Secrets = secrets
}
