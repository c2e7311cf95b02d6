package config

import (
	"maps"

	"github.com/zclconf/go-cty/cty"
)

// member evaluates b's argument or nested blocks of one name. Blocks give a
// list of objects, and nothing at all gives null.
func (s *scope) member(b *block, name string, bound bindings) result {
	expr, blocks := b.expr(name), b.children(name)
	if b.lossy || expr != nil && (len(blocks) > 0 || s.evaluator.usage(expr).jsonDynamic) {
		return unknown("its blocks in JSON syntax cannot be read without the provider's schema")
	}
	if expr != nil {
		return s.eval(expr, bound)
	}
	var r result
	var objects []cty.Value
	for _, child := range blocks {
		if !child.isDynamic() && len(child.labels) > 0 || child.isDynamic() && child.expr("labels") != nil {
			return unknown("its blocks have labels")
		}
		if !child.isDynamic() {
			objects = append(objects, r.include(s.object(child, bound)))
			continue
		}
		made := r.include(s.dynamic(child, bound))
		if !made.IsKnown() {
			return r.with(cty.DynamicVal)
		}
		objects = append(objects, made.AsValueSlice()...)
	}
	if len(objects) == 0 {
		return known(cty.NullVal(cty.DynamicPseudoType))
	}
	return r.with(cty.TupleVal(objects))
}

// object evaluates a block to an object of what is set in it.
func (s *scope) object(b *block, bound bindings) result {
	var r result
	object := map[string]cty.Value{}
	for _, name := range b.names() {
		if value := r.include(s.member(b, name, bound)); !value.IsNull() {
			object[name] = value
		}
	}
	return r.with(cty.ObjectVal(object))
}

// dynamic returns a tuple of the objects that a dynamic block makes.
func (s *scope) dynamic(b *block, bound bindings) result {
	over := s.eval(b.expr("for_each"), bound)
	collection, marks := over.value.Unmark()
	if !iterable(collection) {
		return over.with(cty.DynamicVal)
	}
	budget := &s.evaluator.budget
	if err := budget.takeDynamic(collection.LengthInt()); err != nil {
		return s.evaluator.tree.pastLimit(b.title(), b.pos, err)
	}
	budget.openDynamic++
	defer func() { budget.openDynamic-- }()
	var r result
	var objects []cty.Value
	inner := bindings{}
	maps.Copy(inner, bound)
	for key, value := range collection.Elements() {
		inner[b.iterator()] = over.with(element(key, value))
		objects = append(objects, r.include(s.object(b.content(), inner)).WithMarks(marks))
		if budget.dynamic > mostDynamic { // a block within has said so
			return r.with(cty.DynamicVal)
		}
	}
	return r.with(cty.TupleVal(objects))
}
