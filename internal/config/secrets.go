package config

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Secrets returns, sorted, the strings and numbers that the code treats as
// secret: every value given for a sensitive or ephemeral variable, its
// default, and the sensitive parts of all locals, outputs and module inputs.
func (e *Evaluator) Secrets() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	found := secrets{}
	found.addScope(e.root)
	return slices.Sorted(maps.Keys(found))
}

type secrets map[string]bool

func (found secrets) addScope(s *scope) {
	for _, v := range s.module.variables {
		found.add(s.variable(v).value, false)
		if v.secret {
			found.addLosers(s, v)
		}
	}
	for name := range s.module.locals {
		found.add(s.local(name).value, false)
	}
	for name := range s.module.Outputs {
		found.add(s.output(name).value, false)
	}
	for _, call := range s.module.Calls {
		if call.module == nil {
			continue
		}
		keys := s.expand(call.block).keys()
		if len(keys) == 0 {
			// State may hold instances all the same, and much is the same in each.
			keys = []addr.Key{{}}
		}
		for _, key := range keys {
			found.addScope(s.child(call, key))
		}
	}
}

// addLosers adds the values that a variable does not end up with. An earlier
// apply may have used them.
func (found secrets) addLosers(s *scope, v *variable) {
	guard(func() result {
		if !v.required {
			found.add(constant(v.block.expr("default")).value, true)
		}
		for _, r := range s.given(v) {
			found.add(r.value, true)
		}
		return result{}
	})
}

// add collects the leaves of value that are marked, or all of them if secret.
func (found secrets) add(value cty.Value, secret bool) {
	secret = secret || value.IsMarked()
	value, _ = value.Unmark()
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.CanIterateElements():
		for _, member := range value.Elements() {
			found.add(member, secret)
		}
	case secret && value.Type() != cty.Bool:
		if leaf, ok := toJSON(value); ok && leaf != "" {
			found[fmt.Sprint(leaf)] = true
		}
	}
}
