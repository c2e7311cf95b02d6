package config

import "github.com/tfstrata/tfstrata/state/addr"

// Instances returns the instances that a resource's block makes, in order. It
// reports false where a count or for_each on the way cannot be evaluated.
func (e *Evaluator) Instances(resource addr.Resource) (instances []addr.Instance, known bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(resource)
	if r == nil {
		return nil, e.tree.Known(resource.Module)
	}
	scopes, known := e.scopes(resource.Module)
	for _, s := range scopes {
		x := s.expand(r.block)
		known = known && x.each != nil
		for _, key := range x.keys() {
			instances = append(instances, s.instance(r, key))
		}
	}
	return instances, known
}

// Lacks reports whether the block of a resource, or a call around it, is sure
// not to make an instance. kind is that of the outermost key that is not made.
func (e *Evaluator) Lacks(instance addr.Instance) (kind addr.KeyKind, lacks bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(instance.Resource())
	if r == nil {
		return addr.NoKey, false
	}
	s, missing := e.scopeOf(r, instance)
	return missing.Kind(), s == nil
}

// scopeOf returns the scope of an instance of r, or else the key that the code does not make.
func (e *Evaluator) scopeOf(r *Resource, instance addr.Instance) (*scope, addr.Key) {
	s := e.root
	for _, step := range instance.Module.Calls() {
		call := s.module.Calls[step.Name]
		if s.expand(call.block).lacks(step.Key) {
			return nil, step.Key
		}
		s = s.child(call, step.Key)
	}
	if s.expand(r.block).lacks(instance.Key) {
		return nil, instance.Key
	}
	return s, addr.Key{}
}

// scopes returns the instances of a loaded module in order, and whether that is all of them.
func (e *Evaluator) scopes(module addr.Module) (scopes []*scope, known bool) {
	scopes, known = []*scope{e.root}, true
	for _, name := range module.Calls() {
		var inner []*scope
		for _, s := range scopes {
			call := s.module.Calls[name]
			x := s.expand(call.block)
			known = known && x.each != nil
			for _, key := range x.keys() {
				inner = append(inner, s.child(call, key))
			}
		}
		scopes = inner
	}
	return scopes, known
}

func (s *scope) instance(r *Resource, key addr.Key) addr.Instance {
	return addr.Instance{Module: s.address, Mode: r.Address.Mode, Type: r.Address.Type, Name: r.Address.Name, Key: key}
}
