package config

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/state/addr"
)

// maxReferred bounds the instances that a reference may stand for. Each instance
// of the referring block may go through all of them, as with element(a[*].id, i).
const maxReferred = 1000

// Objects returns the attributes of an instance, or nil where they are unknown.
// So is any part of them that is no JSON value. It must not call the evaluator.
type Objects func(addr.Instance) map[string]any

// Supposing returns an evaluator in which references to resources read the given
// objects. What it takes from them is not marked as sensitive.
func (e *Evaluator) Supposing(objects Objects) *Evaluator {
	return (&Evaluator{tree: e.tree, workspace: e.workspace, given: e.given, objects: objects}).start()
}

// resources returns the value of a name such as aws_subnet or data. Even with no
// [Objects] its instances have the right keys, which is all that for_each needs.
func (s *scope) resources(root string, refs []reference) cty.Value {
	byType := map[string]map[string]cty.Value{}
	for _, ref := range refs {
		if ref.path[0].Attr != root {
			continue
		}
		address, _ := ref.resource(s.module.Address)
		r := s.evaluator.tree.Resource(address)
		if r == nil {
			return cty.DynamicVal
		}
		if byType[address.Type] == nil {
			byType[address.Type] = map[string]cty.Value{}
		}
		byType[address.Type][address.Name] = s.instances(r, refs)
	}
	if _, isMode := modes[root]; !isMode {
		return cty.ObjectVal(byType[root])
	}
	types := map[string]cty.Value{}
	for name, members := range byType {
		types[name] = cty.ObjectVal(members)
	}
	return cty.ObjectVal(types)
}

func (s *scope) instances(r *Resource, refs []reference) cty.Value {
	if s.evaluator.symbols != nil {
		return s.symbolic(r, refs)
	}
	return s.eachInstance(r, "", func(instance addr.Instance) cty.Value {
		if s.evaluator.objects != nil {
			if attributes := s.evaluator.objects(instance); attributes != nil {
				return fromJSON(attributes)
			}
		}
		return cty.DynamicVal
	})
}

// eachInstance gathers the objects of a resource, once for each variant.
func (s *scope) eachInstance(r *Resource, variant string, object func(addr.Instance) cty.Value) cty.Value {
	return s.once("resource."+r.Address.String()+variant, func() result {
		x := s.expand(r.block)
		if len(x.each) > maxReferred {
			return unknown("it has too many instances")
		}
		return x.collect(func(key addr.Key) result { return known(object(s.instance(r, key))) })
	}).value
}
