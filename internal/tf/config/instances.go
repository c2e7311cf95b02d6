package config

import "github.com/tfstrata/tfstrata/state/addr"

// Instances returns the instances that a resource's block makes, in order. It
// reports false where a count or for_each on the way cannot be evaluated.
func (e *Evaluator) Instances(resource addr.Resource) (instances []addr.Instance, known bool) {
	return e.instances(resource, (*expansion).keys)
}

// SomeInstances is [Evaluator.Instances] with an [UnknownKey] for each such count or for_each.
func (e *Evaluator) SomeInstances(resource addr.Resource) (instances []addr.Instance, known bool) {
	return e.instances(resource, (*expansion).someKeys)
}

func (e *Evaluator) instances(resource addr.Resource, keys func(*expansion) []addr.Key) (instances []addr.Instance, known bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(resource)
	if r == nil {
		return nil, e.tree.Known(resource.Module)
	}
	scopes, known := e.scopes(resource.Module, keys)
	for _, s := range scopes {
		x := s.expand(r.block)
		known = known && x.each != nil
		for _, key := range keys(x) {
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

// scopeAt returns the scope of an instance of a loaded module, whether or not the code makes it.
func (e *Evaluator) scopeAt(module addr.ModuleInstance) *scope {
	s := e.root
	for _, step := range module.Calls() {
		s = s.child(s.module.Calls[step.Name], step.Key)
	}
	return s
}

// anyScope serves for what may not depend on an instance, as a module's source or a provider block.
func (e *Evaluator) anyScope(module addr.Module) *scope {
	return e.scopeAt(Unkeyed(addr.Resource{Module: module}).Module)
}

// Unkeyed returns the instance that a resource would have if nothing on the way to it repeated.
func Unkeyed(resource addr.Resource) addr.Instance {
	instance := addr.Instance{Mode: resource.Mode, Type: resource.Type, Name: resource.Name}
	for _, name := range resource.Module.Calls() {
		instance.Module = instance.Module.Child(addr.Call{Name: name})
	}
	return instance
}

// scopes returns the instances of a loaded module in order, and whether that is all of them.
func (e *Evaluator) scopes(module addr.Module, keys func(*expansion) []addr.Key) (scopes []*scope, known bool) {
	scopes, known = []*scope{e.root}, true
	for _, name := range module.Calls() {
		var inner []*scope
		for _, s := range scopes {
			call := s.module.Calls[name]
			x := s.expand(call.block)
			known = known && x.each != nil
			for _, key := range keys(x) {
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
