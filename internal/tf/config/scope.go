package config

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfstrata/tfstrata/internal/tf/config/funcs"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/state/addr"
)

// scope evaluates expressions in one module instance.
type scope struct {
	evaluator *Evaluator
	module    *Module
	address   addr.ModuleInstance
	// parent is nil for the root. Otherwise repetition is the count or each of the call, for its key.
	parent     *scope
	key        addr.Key
	repetition bindings

	values     map[string]result
	digests    map[string]string
	expansions map[*block]*expansion
	children   map[addr.Call]*scope
	shared     limit.Shared
}

// bindings are the names that a block adds: count, each and iterators.
type bindings map[string]result

func (e *Evaluator) newScope(module *Module) *scope {
	return &scope{
		evaluator: e, module: module, values: map[string]result{}, digests: map[string]string{},
		expansions: map[*block]*expansion{}, children: map[addr.Call]*scope{},
	}
}

// once caches a named value. One that refers to itself is unknown.
func (s *scope) once(name string, compute func() result) result {
	if r, ok := s.values[name]; ok {
		return r
	}
	s.values[name] = unknown(name + " refers to itself")
	s.values[name] = recovering(compute)
	return s.values[name]
}

// eval evaluates an expression. Whatever cannot be known is given to HCL as an
// unknown value and never as an error, which try and can would swallow.
func (s *scope) eval(expr hcl.Expression, bound bindings) result {
	if expr == nil {
		return unknown("it is not declared")
	}
	tree, budget := s.evaluator.tree, &s.evaluator.budget
	if budget.chain >= limit.Chain {
		return tree.pastLimit("the expression", posOf(expr.Range()), limit.ErrChain)
	}
	budget.chain++
	defer func() { budget.chain-- }()
	var r result
	uses := s.evaluator.usage(expr)
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: map[string]function.Function{}}
	for _, name := range uses.functions {
		f, ok := funcs.Lookup(name)
		if !ok {
			r.include(unknown("calls " + name + "()"))
		}
		ctx.Functions[name] = f
	}
	for _, ref := range uses.references {
		root := ref.path[0].Attr
		if _, done := ctx.Variables[root]; !done {
			ctx.Variables[root] = r.include(s.namespace(root, uses.references, bound))
		}
	}
	shared := &s.shared
	for name := range bound {
		if limit.IsOfModule(name) { // an iterator has taken the name
			shared = nil
		}
	}
	defer budget.meter.Sharing(shared)()
	own := tree.value(&budget.meter, expr, ctx)
	if own.why != nil || r.why == nil || own.value.IsWhollyKnown() {
		return own
	}
	return r.with(own.value)
}

// namespace returns the object behind a name such as var or local, with only
// the members that refs use.
func (s *scope) namespace(root string, refs []reference, bound bindings) result {
	if r, ok := bound[root]; ok {
		return r
	}
	var r result
	object := map[string]cty.Value{}
	for _, ref := range refs {
		if ref.path[0].Attr == root {
			object[field(ref.path, 1)] = r.include(s.lookup(ref, refs))
		}
	}
	if !slices.Contains(staticNamespaces, root) {
		return r.with(s.resources(root, refs))
	}
	if _, whole := object[""]; whole {
		return r.with(cty.DynamicVal)
	}
	return r.with(cty.ObjectVal(object))
}

var staticNamespaces = []string{"var", "local", "module", "path", "terraform", "tofu"}

func (s *scope) lookup(ref reference, all []reference) result {
	root, name := ref.path[0].Attr, field(ref.path, 1)
	switch {
	case root == "var" && s.module.variables[name] != nil:
		return s.variable(s.module.variables[name])
	case root == "local" && s.module.locals[name] != nil:
		return s.local(name)
	case root == "module" && s.module.Calls[name] != nil:
		return s.outputs(s.module.Calls[name], all)
	case root == "path" && name == "module" && s.evaluator.symbols != nil:
		return known(cty.StringVal("path.module")) // a block takes its files along
	case root == "path" && name == "module":
		return known(cty.StringVal(s.module.Dir))
	case root == "path" && name == "root":
		return known(cty.StringVal("."))
	case (root == "terraform" || root == "tofu") && name == "workspace" && s.evaluator.workspace != "":
		return known(cty.StringVal(s.evaluator.workspace))
	}
	// Keys are left out: they are values, and may be secret.
	names := slices.DeleteFunc(slices.Clone(ref.path), func(step addr.Step) bool { return step.Attr == "" })
	return unknown("refers to " + names.String())
}

func (s *scope) local(name string) result {
	return s.once("local."+name, func() result { return s.evalKept(s.module.locals[name], nil) })
}

func (s *scope) variable(v *variable) result {
	return s.once("var."+v.name, func() result {
		if !s.shares(v) {
			return s.convertedVariable(v)
		}
		return s.parent.once(s.module.Address.String()+".var."+v.name, func() result { return s.convertedVariable(v) })
	})
}

// shares reports whether all instances of a call get the same value for a variable, which may be a large map.
func (s *scope) shares(v *variable) bool {
	if s.parent == nil || s.module.Call.Repeat == addr.NoKey {
		return false
	}
	expr := s.module.Call.block.expr(v.name)
	return expr == nil || s.evaluator.usage(expr).isUniform()
}

func (s *scope) convertedVariable(v *variable) result {
	r := unknown(fmt.Sprintf("refers to var.%s, which has no value", v.name))
	values := s.given(v)
	if len(values) > 0 {
		r = values[len(values)-1]
	}
	nullable := v.block.expr("nullable") == nil || isTrue(v.block.expr("nullable"))
	switch {
	case !v.required && (len(values) == 0 || !nullable && r.value.IsNull()):
		r = s.evaluator.tree.constant(v.block.expr("default"))
	case !nullable && r.value.IsNull():
		r = invalidValue(v.name)
	}
	return s.typed(r, v.block).secretIf(v.secret)
}

// given returns the values given for a variable, the winner last.
func (s *scope) given(v *variable) []result {
	if s.parent == nil {
		return s.evaluator.given[v.name]
	}
	if expr := s.module.Call.block.expr(v.name); expr != nil {
		return []result{s.parent.evalKept(expr, s.repetition)}
	}
	return nil
}

func (s *scope) output(name string) result {
	return s.once("output."+name, func() result {
		o := s.module.Outputs[name]
		if o == nil {
			return unknown(fmt.Sprintf("refers to %s.%s, which is not declared", s.module.Address, name))
		}
		return s.typed(s.evalKept(o.block.expr("value"), nil), o.block).secretIf(o.secret)
	})
}

// bareCollections are the types that old code names without an element type.
var bareCollections = map[string]cty.Type{"list": cty.List(cty.DynamicPseudoType), "map": cty.Map(cty.DynamicPseudoType)}

// typed converts a value to the type that a block declares, if any.
func (s *scope) typed(r result, b *block) result {
	declared := b.expr("type")
	if declared == nil || !r.value.IsKnown() {
		return r
	}
	value := r.value
	want, ok := bareCollections[hcl.ExprAsKeyword(declared)]
	if !ok {
		constraint, defaults, diags := typeexpr.TypeConstraintWithDefaults(declared)
		if diags.HasErrors() {
			return failure(declared)
		}
		want = constraint
		if defaults != nil && !value.IsNull() {
			value = defaults.Apply(value)
		}
	}
	value, err := limit.Convert(value, want)
	if err != nil {
		return unknown(fmt.Sprintf("a value does not fit the type at %s", posOf(declared.Range())))
	}
	if !value.Type().Equals(r.value.Type()) { // a short text can become a huge number
		if _, err := limit.Measure(value); err != nil {
			return s.evaluator.tree.pastLimit(b.title(), b.pos, err)
		}
	}
	return r.with(value)
}

// outputs returns the value of module.NAME. It holds only the outputs that
// refs use, as two modules may each use some output of the other.
func (s *scope) outputs(call *Call, refs []reference) result {
	if standIn := s.evaluator.tree.Resource(call.StandIn()); standIn != nil && s.evaluator.symbols != nil {
		return known(s.symbolic(standIn, refs))
	}
	if call.module == nil {
		return unknown(fmt.Sprintf("refers to %s, which is not loaded", call.Address))
	}
	var names []string
	for _, ref := range refs {
		if ref.path[0].Attr != "module" || field(ref.path, 1) != call.block.labels[0] {
			continue
		}
		if name, _ := ref.member(2, call.Repeat); name != "" {
			names = append(names, name)
		} else {
			names = slices.AppendSeq(names, maps.Keys(call.module.Outputs))
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return s.once(fmt.Sprint(call.Address, names), func() result {
		return s.expand(call.block).collect(func(key addr.Key) result {
			var r result
			object := map[string]cty.Value{}
			for _, name := range names {
				object[name] = r.include(s.child(call, key).output(name))
			}
			return r.with(cty.ObjectVal(object))
		})
	})
}

// child returns the scope of one instance of a loaded call.
func (s *scope) child(call *Call, key addr.Key) *scope {
	step := addr.Call{Name: call.block.labels[0], Key: key}
	if s.children[step] == nil {
		child := s.evaluator.newScope(call.module)
		child.address, child.parent, child.key, child.repetition = s.address.Child(step), s, key, s.expand(call.block).bindings(key)
		s.children[step] = child
	}
	return s.children[step]
}
