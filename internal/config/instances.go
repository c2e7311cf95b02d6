package config

import (
	"github.com/tfstrata/tfstrata/state/addr"
)

// Instances returns the instances that a resource's block makes, in order. It
// reports false where a count or for_each on the way cannot be evaluated.
func (e *Evaluator) Instances(resource addr.Resource) (instances []addr.Instance, known bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(resource)
	if r == nil {
		return nil, e.tree.Known(resource.Module)
	}
	known = true
	var walk func(s *scope, module addr.ModuleInstance, calls []string)
	walk = func(s *scope, module addr.ModuleInstance, calls []string) {
		if len(calls) == 0 {
			x := s.expand(r.block)
			known = known && x.each != nil
			for _, key := range x.keys() {
				instances = append(instances, addr.Instance{Module: module, Mode: resource.Mode, Type: resource.Type, Name: resource.Name, Key: key})
			}
			return
		}
		call := s.module.Calls[calls[0]]
		x := s.expand(call.block)
		known = known && x.each != nil
		for _, key := range x.keys() {
			walk(s.child(call, key), module.Child(addr.Call{Name: calls[0], Key: key}), calls[1:])
		}
	}
	walk(e.root, addr.ModuleInstance{}, resource.Module.Calls())
	return instances, known
}
