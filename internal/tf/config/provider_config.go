package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/state/addr"
)

// ProviderConfig is a provider configuration, or one of its instances.
type ProviderConfig struct {
	// Module holds the block. Source is as [Tree.ProviderSource] gives it, or as state does.
	Module        addr.Module
	Source, Alias string
	// Key is that of OpenTofu's for_each. It is an [UnknownKey] where it cannot be evaluated.
	Key addr.Key
}

// Is reports whether two are the same, as far as is known.
func (p ProviderConfig) Is(other ProviderConfig) bool {
	return p.Module == other.Module && p.Alias == other.Alias && (p.Key == other.Key || isUnknownKey(p.Key) || isUnknownKey(other.Key))
}

// ProviderOf returns the configuration that the code gives an instance, through the
// calls around it. It reports false where the block is not at hand.
func (e *Evaluator) ProviderOf(instance addr.Instance) (ProviderConfig, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(instance.Resource())
	if r == nil || IsCall(r.Address) {
		return ProviderConfig{}, false
	}
	s := e.scopeAt(instance.Module)
	p := ProviderConfig{Source: e.tree.ProviderSource(s.module, r.ProviderName), Alias: r.ProviderAlias}
	if chosen := r.block.expr("provider"); chosen != nil {
		p.Key = s.providerKey(chosen, s.expand(r.block).bindings(instance.Key))
	}
	for ; s.parent != nil && !configures(e.tree.providerBlock(s.module, p)); s = s.parent {
		pairs, _ := members(s.module.Call.block.expr("providers"))
		at := slices.IndexFunc(pairs, func(pair hcl.KeyValuePair) bool {
			inner, ok := passedName(pair.Key)
			return ok && inner.Alias == p.Alias && sameProvider(p.Source, inner.Name, e.tree.ProviderSource(s.module, inner.Name))
		})
		if at >= 0 {
			outer, _ := staticPath(pairs[at].Value)
			p.Alias, p.Key = field(outer, 1), s.parent.providerKey(pairs[at].Value, s.repetition)
		}
	}
	p.Module = s.module.Address
	return p, true
}

// configures is false for a block that only declares what the caller must pass.
func configures(b *block) bool { return b != nil && len(b.without("alias", "version").names()) > 0 }

func keyIn(expr hcl.Expression) addr.Key {
	if path, _ := staticPath(expr); len(path) > 2 {
		return path[2].Key
	}
	return addr.Key{}
}

// providerKey evaluates the key in a reference such as aws.regions[each.key].
func (s *scope) providerKey(expr hcl.Expression, bound bindings) addr.Key {
	keys := computedKeys(unquoted(expr))
	if len(keys) == 0 {
		return keyIn(expr)
	}
	computed, _ := recovering(func() result { return s.eval(keys[0], bound) }).value.Unmark()
	if key := keyOf(computed); key.Kind() == addr.ForEachKey {
		return key
	}
	return UnknownKey(addr.ForEachKey)
}

func (t *Tree) providerBlock(m *Module, p ProviderConfig) *block {
	for i, declared := range m.Providers {
		if declared.Alias == p.Alias && sameProvider(strings.ToLower(p.Source), declared.Name, t.ProviderSource(m, declared.Name)) {
			return m.providerBlocks[i]
		}
	}
	return nil
}

// ProviderSettings returns the digest of each setting of a configuration, and where its
// block is. It reports false where the code has no such block or instance. It needs an
// evaluator from [Evaluator.Symbolic].
func (e *Evaluator) ProviderSettings(p ProviderConfig) (settings map[string]string, at Pos, found bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	m := e.tree.Module(p.Module)
	if m == nil {
		return nil, Pos{}, false
	}
	b := e.tree.providerBlock(m, p)
	if b == nil {
		return nil, Pos{}, p.Module.IsRoot() && p.Alias == ""
	}
	s := e.anyScope(p.Module)
	return s.within(b, p.Key).members(b.without("alias", "version", "for_each")), b.pos, !s.expand(b).lacks(p.Key)
}
