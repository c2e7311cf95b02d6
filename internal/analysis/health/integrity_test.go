package health

import (
	"testing"

	"github.com/tfstrata/tfstrata/internal/analysis/facts"
	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/redact"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/addr"
	"github.com/tfstrata/tfstrata/state/integrity"
)

func TestIdentitiesOfARefusedStateAreNotThoseOfAPlan(t *testing.T) {
	provider, same := &state.Provider{Source: "registry.terraform.io/hashicorp/aws"}, integrity.Identity{ID: "i-0123456789abcdef0"}
	two := &state.State{Objects: []state.Object{
		{Address: addr.Instance{Type: "aws_instance", Name: "a"}, Provider: provider},
		{Address: addr.Instance{Type: "aws_instance", Name: "b"}, Provider: provider},
	}}
	for _, test := range []struct {
		source             string
		identities         []integrity.Identity
		duplicates, owners int
	}{
		{"file", []integrity.Identity{same, same}, 1, 2},
		{"plan", []integrity.Identity{same, same, same}, 0, 0},
	} {
		stack := &evidence.Stack{State: two, StateSource: test.source, Identities: test.identities}
		c := pass.NewContext(facts.New(stack, redact.New()), pass.Question{})
		checkIntegrity(c)
		owners := 0
		for range c.Owners() {
			owners++
		}
		if len(c.Out.Findings) != test.duplicates || owners != test.owners {
			t.Errorf("from a %s: %d findings and %d owners, want %d and %d", test.source, len(c.Out.Findings), owners, test.duplicates, test.owners)
		}
	}
}
