package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Literal is a string that the code spells out for a resource or a module.
type Literal struct {
	// Resource is zero for the key of a module's instance.
	Resource addr.Resource
	// Names are those of the blocks and the argument that hold it. An instance key has none.
	Names []string
	Text  string
}

// Literals returns the strings in the arguments of resources, and the instance
// keys that are written anywhere outside a sensitive variable. What is handed to
// sensitive() is left out.
func (e *Evaluator) Literals() (found []Literal) {
	e.mu.Lock()
	defer e.mu.Unlock()
	written, read := map[string]bool{}, map[*Module]bool{}
	var keys []Literal
	e.root.eachScope(func(s *scope) {
		if !read[s.module] {
			read[s.module] = true
			s.module.eachNonSecretLiteral(func(text string) { written[text] = true })
			for _, resource := range s.module.resources {
				resource.body.eachLiteral(nil, func(names []string, text string) { found = append(found, Literal{resource.Address, names, text}) })
			}
		}
		keys = append(keys, s.instanceKeys()...)
	})
	return append(found, slices.DeleteFunc(keys, func(key Literal) bool { return !written[key.Text] })...)
}

func (s *scope) instanceKeys() (keys []Literal) {
	add := func(resource addr.Resource, b *block) {
		if repeatOf(b) == addr.ForEachKey {
			for _, key := range s.expand(b).keys() {
				keys = append(keys, Literal{Resource: resource, Text: key.Name()})
			}
		}
	}
	for _, resource := range s.module.resources {
		add(resource.Address, resource.block)
	}
	for _, name := range slices.Sorted(maps.Keys(s.module.Calls)) {
		add(addr.Resource{}, s.module.Calls[name].block)
	}
	return keys
}

// eachNonSecretLiteral visits the strings that may become for_each keys, except the
// values of sensitive variables.
func (m *Module) eachNonSecretLiteral(visit func(text string)) {
	for _, expr := range m.locals {
		eachLiteral(expr, visit)
	}
	for _, v := range m.variables {
		if !v.secret {
			eachLiteral(v.block.expr("default"), visit)
		}
	}
	for _, resource := range m.resources {
		eachLiteral(resource.block.expr("for_each"), visit)
	}
	for _, call := range m.Calls {
		for name, argument := range call.block.args {
			if call.module == nil || call.module.variables[name] == nil || !call.module.variables[name].secret {
				eachLiteral(argument.Expr, visit)
			}
		}
	}
}

func (b *block) eachLiteral(names []string, visit func(names []string, text string)) {
	for name, argument := range b.args {
		eachLiteral(argument.Expr, func(text string) { visit(append(slices.Clip(names), name), text) })
	}
	for _, child := range b.blocks {
		child.content().eachLiteral(append(slices.Clip(names), child.name()), visit)
	}
}

// eachLiteral visits the constant strings of an expression, including the keys of objects.
func eachLiteral(expr hcl.Expression, visit func(text string)) {
	switch expr := expr.(type) {
	case nil:
	case *hclsyntax.FunctionCallExpr:
		if expr.Name != "sensitive" {
			for _, argument := range expr.Args {
				eachLiteral(argument, visit)
			}
		}
	case *hclsyntax.ConditionalExpr:
		eachLiteral(expr.TrueResult, visit)
		eachLiteral(expr.FalseResult, visit)
	default:
		parts, _ := elements(expr) // none, unless it is a list
		pairs, _ := members(expr)
		for _, pair := range pairs {
			parts = append(parts, pair.Key, pair.Value)
		}
		for _, part := range parts {
			eachLiteral(part, visit)
		}
		if parts == nil {
			v := recovering(func() result {
				value, _ := limit.Constant(expr) // on an error it is unknown
				return known(value)
			}).value
			if v.Type() == cty.String && v.IsKnown() && !v.IsNull() && !v.IsMarked() {
				visit(v.AsString())
			}
		}
	}
}
