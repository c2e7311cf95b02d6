package config

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Digests stand for what a block asks of one instance, wherever the block lies and
// however its values reach it. Those of two versions of the code can be compared.
type Digests struct {
	// Arguments leaves out those that are null or empty.
	Arguments map[string]string
	// Provisioners is "" where there are none.
	Provisioners string
	// Repetition stands for each count and for_each on the way that cannot be evaluated.
	Repetition string
}

// Digests needs an evaluator from [Evaluator.Symbolic]. An expression counts by its
// value, and where that is unknown by its form and the digests of what it refers to.
func (e *Evaluator) Digests(instance addr.Instance) (d Digests) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(instance.Resource())
	if r == nil {
		return d
	}
	s := e.scopeAt(instance.Module)
	in := s.within(r.block, instance.Key)
	d.Arguments = in.members(r.body)
	for _, b := range r.block.children("provisioner") {
		d.Provisioners = digestOf(d.Provisioners, b.labels, in.members(b.without("connection")))
	}
	if isUnknownKey(instance.Key) {
		d.Repetition = digestOf("resource", in.repetition())
	}
	for ; s.parent != nil; s = s.parent {
		if isUnknownKey(s.key) {
			d.Repetition = digestOf(d.Repetition, s.caller().repetition())
		}
	}
	return d
}

const digestLength = 24

func digestOf(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:digestLength/2])
}

// digester works within one instance of a block.
type digester struct {
	*scope
	// owner has the count or for_each, and may be nil.
	owner *block
	bound bindings
}

func (s *scope) within(owner *block, key addr.Key) digester {
	return digester{s, owner, s.expand(owner).bindings(key)}
}

// caller is within the call that makes a module instance.
func (s *scope) caller() digester { return digester{s.parent, s.module.Call.block, s.repetition} }

func (d digester) repetition() string {
	outside := digester{scope: d.scope}
	return digestOf(outside.expression(d.owner.expr("count")), outside.expression(d.owner.expr("for_each")))
}

func (d digester) members(b *block) map[string]string {
	digests := map[string]string{}
	for _, name := range b.names() {
		digest, known := valueDigest(recovering(func() result { return d.member(b, name, d.bound) }).value)
		if !known {
			digest = d.expression(b.expr(name))
			for _, child := range b.children(name) {
				digest = digestOf(digest, child.labels, d.expression(child.expr("for_each")), d.members(child.content()))
			}
		}
		if digest != "" {
			digests[name] = digest
		}
	}
	return digests
}

// valueDigest is "" for an empty value. A number counts as its text, which a provider takes for the same.
func valueDigest(v cty.Value) (digest string, known bool) {
	v, _ = v.UnmarkDeep()
	decoded, known := ToJSON(v)
	if !known || value.IsEmpty(decoded) {
		return "", known
	}
	return digestOf(value.Canonical(value.MapLeaves(decoded, func(leaf any, _ bool) any { return value.LeafKey(leaf) }), nil)), true
}

func (d digester) expression(expr hcl.Expression) string {
	if expr == nil {
		return ""
	}
	if digest, known := valueDigest(recovering(func() result { return d.eval(expr, d.bound) }).value); known {
		return digest
	}
	var parts []string
	for _, ref := range d.evaluator.usage(expr).references {
		parts = append(parts, d.reference(ref))
	}
	// A value that is only passed on is the same value.
	if _, passed := expr.(*hclsyntax.ScopeTraversalExpr); passed && len(parts) == 1 {
		return parts[0]
	}
	return digestOf(formOf(expr), parts)
}

func (d digester) reference(ref reference) string {
	digest, steps := d.named(ref)
	if rest := ref.path[min(steps, len(ref.path)):]; len(rest) > 0 {
		return digestOf(digest, rest.String())
	}
	return digest
}

// named returns the digest of what a reference starts with, and the number of steps that name that.
func (d digester) named(ref reference) (digest string, steps int) {
	root, name := ref.path[0].Attr, field(ref.path, 1)
	address, steps := ref.resource(d.module.Address)
	repeated, isBound := d.bound[root]
	switch r := d.evaluator.tree.Resource(address); {
	case isBound:
		if digest, known := valueDigest(indexOrNull(repeated.value, cty.StringVal(name))); known {
			return digest, 2
		}
		key, _ := valueDigest(indexOrNull(repeated.value, cty.StringVal("key")))
		return digestOf(d.repetition(), key), 2
	case root == "each" && d.owner != nil:
		return d.repetition(), 1
	case r != nil && r.Address.Mode == addr.Managed:
		return d.evaluator.symbols.Resource(address), steps
	case r != nil:
		// A data source is known by what it asks for, as it has no object.
		return d.digestOnce(address.String(), func() string {
			inner := digester{d.scope, r.block, nil}
			return digestOf(address.Type, inner.repetition(), inner.members(r.body))
		}), steps
	case root == "var" && d.module.variables[name] != nil:
		return d.digestOnce("var."+name, func() string { return d.variableDigest(name) }), 2
	case root == "local":
		return d.localDigest("local."+name, d.module.locals[name]), 2
	case root == "module" && d.module.Calls[name] != nil && d.module.Calls[name].module != nil:
		return d.outputDigest(d.module.Calls[name], ref)
	}
	return root, 1
}

// digestOnce caches the digest of a named value. One that refers to itself has none.
func (s *scope) digestOnce(name string, compute func() string) string {
	if _, done := s.digests[name]; !done {
		s.digests[name] = ""
		s.digests[name] = compute()
	}
	return s.digests[name]
}

func (s *scope) localDigest(name string, expr hcl.Expression) string {
	return s.digestOnce(name, func() string { return digester{scope: s}.expression(expr) })
}

func (s *scope) variableDigest(name string) string {
	if digest, known := valueDigest(s.variable(s.module.variables[name]).value); known {
		return digest
	}
	if s.parent == nil {
		return "var." + name
	}
	return s.caller().expression(s.module.Call.block.expr(name))
}

func (s *scope) outputDigest(call *Call, ref reference) (digest string, steps int) {
	names := slices.Sorted(maps.Keys(call.module.Outputs))
	name, _ := ref.member(2, call.Repeat)
	if call.module.Outputs[name] != nil {
		names = []string{name}
	}
	var parts []string
	for _, key := range s.expand(call.block).someKeys() {
		for _, name := range names {
			parts = append(parts, s.child(call, key).localDigest("output."+name, call.module.Outputs[name].block.expr("value")))
		}
	}
	if len(parts) == 1 && call.Repeat == addr.NoKey {
		return parts[0], 3
	}
	return digestOf(parts), 2
}

// formOf lists the nodes of an expression, without the names that it refers to.
func formOf(expr hcl.Expression) (form []string) {
	native, isNative := expr.(hclsyntax.Expression)
	if !isNative {
		return jsonFormOf(expr)
	}
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr:
		case *hclsyntax.LiteralValueExpr:
			form = append(form, node.Val.GoString())
		case *hclsyntax.FunctionCallExpr:
			form = append(form, fmt.Sprint(node.Name, len(node.Args)))
		case *hclsyntax.BinaryOpExpr:
			form = append(form, fmt.Sprintf("%p", node.Op))
		case *hclsyntax.ObjectConsKeyExpr:
			form = append(form, hcl.ExprAsKeyword(node))
		case *hclsyntax.RelativeTraversalExpr:
			form = append(form, stepsOf(node.Traversal).String())
		default:
			form = append(form, fmt.Sprintf("%T", node))
		}
		return nil
	})
	return form
}

func jsonFormOf(expr hcl.Expression) (form []string) {
	list, _ := elements(expr)
	pairs, _ := members(expr)
	for _, pair := range pairs {
		list = append(list, pair.Key, pair.Value)
	}
	if text, isText := literalString(expr); isText {
		template, _ := hclsyntax.ParseTemplate([]byte(text), "", hcl.InitialPos) // a faulty one has a form too
		list = append(list, template)
	}
	for _, part := range list {
		form = append(form, formOf(part)...)
	}
	return form
}
