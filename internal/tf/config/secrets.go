package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Secret is a value that the code treats as sensitive as a whole.
type Secret struct {
	// Name is that of the variable, local, output or member.
	Name string
	// JSON has null for what is not known.
	JSON any
}

// Secrets returns, sorted, every value given for a sensitive or ephemeral
// variable, its default, and the sensitive parts of all locals, outputs and
// module inputs.
func (e *Evaluator) Secrets() []Secret {
	e.mu.Lock()
	defer e.mu.Unlock()
	found := secrets{}
	// The instances of a call follow each other, so what they share is searched at the first.
	callers := map[*Module]*scope{}
	e.root.eachScope(func(s *scope) {
		found.addScope(s, callers[s.module] != s.parent)
		callers[s.module] = s.parent
	})
	var sorted []Secret
	for _, key := range slices.Sorted(maps.Keys(found)) {
		sorted = append(sorted, found[key])
	}
	return sorted
}

// eachScope visits a module instance and all below it.
func (s *scope) eachScope(visit func(*scope)) {
	visit(s)
	// In order, so that the same block is past a limit in every run.
	for _, name := range slices.Sorted(maps.Keys(s.module.Calls)) {
		call := s.module.Calls[name]
		if call.module == nil {
			continue
		}
		keys := s.expand(call.block).keys()
		if len(keys) == 0 {
			// The keys are unknown or none, but state may still hold instances and their secrets.
			keys = []addr.Key{{}}
		}
		for _, key := range keys {
			s.child(call, key).eachScope(visit)
		}
	}
}

// secrets is keyed by value and name, to drop repeats.
type secrets map[string]Secret

// addScope goes in order, as [scope.eachScope] does.
func (found secrets) addScope(s *scope, isFirst bool) {
	for _, name := range s.module.Variables() {
		v := s.module.variables[name]
		if !isFirst && s.shares(v) {
			continue
		}
		found.addMarked(v.name, s.variable(v).value)
		if v.secret {
			found.addOverridden(s, v)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.module.locals)) {
		found.addMarked(name, s.local(name).value)
	}
	for _, name := range slices.Sorted(maps.Keys(s.module.Outputs)) {
		found.addMarked(name, s.output(name).value)
	}
}

// addOverridden adds a variable's default and all values given for it, not just the
// one that wins. An earlier apply may have used any of them.
func (found secrets) addOverridden(s *scope, v *variable) {
	recovering(func() result {
		if !v.required {
			found.add(v.name, s.evaluator.tree.constant(v.block.expr("default")).value)
		}
		for _, r := range s.given(v) {
			found.add(v.name, r.value)
		}
		return result{}
	})
}

// addMarked adds the outermost parts of a value that are marked.
func (found secrets) addMarked(name string, v cty.Value) {
	switch {
	case v.IsMarked():
		found.add(name, v)
	case v.IsKnown() && !v.IsNull() && v.CanIterateElements():
		for key, member := range v.Elements() {
			memberName := ""
			if key, _ := key.Unmark(); !v.Type().IsSetType() && key.Type() == cty.String {
				memberName = key.AsString()
			}
			found.addMarked(cmp.Or(memberName, name), member)
		}
	}
}

func (found secrets) add(name string, v cty.Value) {
	v, _ = v.UnmarkDeep()
	if known, _ := ToJSON(cty.UnknownAsNull(v)); !value.IsEmpty(known) {
		found[value.Encode(known)+name] = Secret{name, known}
	}
}
