package config

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/state/addr"
)

// flow follows trails through locals, module calls and the expressions that only pass a value on.
type flow struct {
	evaluator *Evaluator
	symbols   map[symbol][]trail
}

// site is where an expression stands, with the names that are bound there.
type site struct {
	module *Module
	bound  map[string][]trail
}

func (s site) bind(name string, trails []trail) site {
	bound := map[string][]trail{}
	maps.Copy(bound, s.bound)
	bound[name] = trails
	return site{s.module, bound}
}

// siteOf is the inside of a resource or a module block.
func (f *flow) siteOf(m *Module, b *block) site {
	at := site{module: m}
	return at.bind("each", elementsOf(f.expr(at, b.expr("for_each"))))
}

// elementsOf returns the trails in each, or in an iterator, over a collection.
func elementsOf(collection []trail) []trail {
	return nested(stepped(collection, addr.Path{computedStep}, Pos{}), addr.Step{Attr: "value"})
}

// mostTrails is where values that double through locals stop being followed member by member.
const mostTrails = 10_000

func (f *flow) expr(at site, expr hcl.Expression) []trail {
	trails := f.follow(at, expr)
	if len(trails) > mostTrails {
		return distinct(mixed(trails))
	}
	return trails
}

func (f *flow) follow(at site, expr hcl.Expression) []trail {
	switch e := expr.(type) {
	case nil:
		return nil
	case *hclsyntax.ScopeTraversalExpr:
		return f.reference(at, stepsOf(e.Traversal), posOf(e.Range()))
	case *hclsyntax.RelativeTraversalExpr:
		return stepped(f.expr(at, e.Source), stepsOf(e.Traversal), posOf(e.Range()))
	case *hclsyntax.IndexExpr:
		return append(stepped(f.expr(at, e.Collection), f.index(at, e.Key), posOf(e.Range())), mixed(f.expr(at, e.Key))...)
	case *hclsyntax.SplatExpr:
		each, _ := chain(e.Each)
		return nested(stepped(f.expr(at, e.Source), each, posOf(e.Range())), computedStep)
	case *hclsyntax.ParenthesesExpr:
		return f.expr(at, e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return f.expr(at, e.Wrapped)
	case *hclsyntax.ConditionalExpr:
		return slices.Concat(mixed(f.expr(at, e.Condition)), f.expr(at, e.TrueResult), f.expr(at, e.FalseResult))
	case *hclsyntax.FunctionCallExpr:
		return f.call(at, e)
	case *hclsyntax.ForExpr:
		inner := at.bind(e.KeyVar, nil).bind(e.ValVar, stepped(f.expr(at, e.CollExpr), addr.Path{computedStep}, Pos{}))
		return slices.Concat(nested(f.expr(inner, e.ValExpr), computedStep), mixed(f.expr(inner, e.KeyExpr)), mixed(f.expr(inner, e.CondExpr)))
	}
	return f.composite(at, expr)
}

// composite follows the parts of an object, a list, a string in JSON syntax, or any other expression.
func (f *flow) composite(at site, expr hcl.Expression) (trails []trail) {
	if pairs, ok := members(expr); ok {
		for _, pair := range pairs {
			name, _ := constantString(pair.Key)
			trails = slices.Concat(trails, nested(f.expr(at, pair.Value), addr.Step{Attr: name}), mixed(f.expr(at, pair.Key)))
		}
		return trails
	}
	if list, ok := elements(expr); ok {
		for _, element := range list {
			trails = append(trails, nested(f.expr(at, element), computedStep)...)
		}
		return trails
	}
	if native, ok := expr.(hclsyntax.Expression); ok {
		for _, operand := range Operands(native) {
			trails = append(trails, mixed(f.expr(at, operand))...)
		}
		return trails
	}
	text, _ := literalString(expr)
	if template, diags := hclsyntax.ParseTemplate([]byte(text), expr.Range().Filename, expr.Range().Start); !diags.HasErrors() {
		return f.expr(at, template)
	}
	return nil
}

// Operands returns the expressions that stand directly in another.
func Operands(expr hclsyntax.Expression) []hclsyntax.Expression {
	var w operandWalker
	_ = hclsyntax.Walk(expr, &w) // the walker has no diagnostics
	return w.found
}

type operandWalker struct {
	depth int
	found []hclsyntax.Expression
}

func (w *operandWalker) Enter(node hclsyntax.Node) hcl.Diagnostics {
	w.depth++
	if scoped, ok := node.(hclsyntax.ChildScope); ok {
		node = scoped.Expr
	}
	if expr, ok := node.(hclsyntax.Expression); ok && w.depth == 2 {
		w.found = append(w.found, expr)
	}
	return nil
}

func (w *operandWalker) Exit(hclsyntax.Node) hcl.Diagnostics {
	w.depth--
	return nil
}

// index returns the step that a key takes, which locals and variables may spell.
func (f *flow) index(at site, key hcl.Expression) addr.Path {
	value, _ := recovering(func() result { return f.evaluator.anyScope(at.module.Address).eval(key, nil) }).value.Unmark()
	return addr.Path{{Key: keyOf(value)}}
}

// call knows the functions that select from a value, or pass it on.
func (f *flow) call(at site, call *hclsyntax.FunctionCallExpr) (trails []trail) {
	for i, argument := range call.Args {
		own := f.expr(at, argument)
		switch name := call.Name; {
		case name == "lookup" && i == 0 && len(call.Args) > 1:
			own = guarded(stepped(settled(own), f.index(at, call.Args[1]), posOf(call.Range())), len(call.Args) > 2)
		case name == "try":
			own = guarded(own, i < len(call.Args)-1)
		case name == "can":
			own = mixed(guarded(own, true))
		case name == "one":
			own = stepped(own, addr.Path{computedStep}, posOf(call.Range()))
		case name == "merge":
			own = mergedIn(own, call)
		case name == "values":
			own = passedOn(own, func(open []trail) []trail {
				return nested(stepped(open, addr.Path{computedStep}, posOf(call.Range())), computedStep)
			})
		case name == "keys" || name == "length":
			own = passedOn(own, func(open []trail) []trail { return mixed(edited(open, (*trail).isAllOutputs)) })
		case !slices.Contains([]string{"sensitive", "nonsensitive", "tomap", "tolist", "coalesce"}, name):
			own = mixed(own)
		}
		trails = append(trails, own...)
	}
	return trails
}

func (f *flow) reference(at site, path addr.Path, pos Pos) []trail {
	m, root, name := at.module, path[0].Attr, field(path, 1)
	if bound, ok := at.bound[root]; ok {
		return stepped(bound, path[1:], pos)
	}
	switch {
	case name == "":
		return nil
	case root == "local":
		return stepped(f.once(symbol{m, root, name}, func() []trail { return f.expr(site{module: m}, m.locals[name]) }), path[2:], pos)
	case root == "var" && m.Call == nil:
		return []trail{{variable: name, whole: true, pos: pos}}
	case root == "var":
		return stepped(f.once(symbol{m, root, name}, func() []trail {
			return f.expr(f.siteOf(m.Call.parent, m.Call.block), m.Call.block.expr(name))
		}), path[2:], pos)
	case root == "module":
		return stepped(f.outputs(m.Calls[name], reference{path: path}), path[2:], pos)
	}
	address, steps := reference{path: path}.resource(m.Address)
	if r := f.evaluator.tree.Resource(address); r != nil && isRemote(address) {
		return stepped([]trail{{source: r, whole: true, pos: pos}}, path[steps:], pos)
	}
	return nil
}

// outputs returns the trails in the value of a module call, as far as a reference reads it.
func (f *flow) outputs(call *Call, ref reference) (trails []trail) {
	if call == nil || call.module == nil {
		return nil
	}
	m := call.module
	used, _ := ref.member(2, call.Repeat)
	for _, name := range slices.Sorted(maps.Keys(m.Outputs)) {
		if used == "" || used == name {
			own := f.once(symbol{m, "output", name}, func() []trail { return f.expr(site{module: m}, m.Outputs[name].block.expr("value")) })
			trails = append(trails, nested(own, addr.Step{Attr: name})...)
		}
	}
	if call.Repeat != addr.NoKey {
		return nested(trails, computedStep)
	}
	return trails
}

// once caches the distinct trails in a named value. One that fails does so wherever it is used.
func (f *flow) once(s symbol, compute func() []trail) []trail {
	if trails, ok := f.symbols[s]; ok {
		return trails
	}
	f.symbols[s] = nil
	f.symbols[s] = distinct(settled(compute()))
	return f.symbols[s]
}

func distinct(all []trail) (trails []trail) {
	seen := map[string]bool{}
	for _, t := range all {
		key := fmt.Sprintf("%p %s %#v %#v %t %s %t %t", t.source, t.variable, t.path, t.inside, t.whole, t.pos, t.optional, t.merged)
		if !seen[key] {
			seen[key], trails = true, append(trails, t)
		}
	}
	return slices.Clip(trails)
}

// member returns the trails in a block's argument or nested blocks of one name.
func (f *flow) member(at site, b *block, name string) []trail {
	trails := f.expr(at, b.expr(name))
	for _, child := range b.children(name) {
		inner := at
		if child.isDynamic() {
			over := f.expr(at, child.expr("for_each"))
			trails, inner = append(trails, completed(over)...), at.bind(child.iterator(), elementsOf(over))
		}
		for _, name := range child.content().names() {
			trails = append(trails, mixed(f.member(inner, child.content(), name))...)
		}
	}
	return trails
}
