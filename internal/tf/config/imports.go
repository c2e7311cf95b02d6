package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Imports is what the import blocks ask for.
type Imports struct {
	// IDs holds the id for each target, or "" where that cannot be evaluated.
	// It is not redacted.
	IDs map[addr.Instance]string
	// Unexpanded holds the resources that have further targets, with unknown keys.
	Unexpanded map[addr.Resource]bool
}

// importBlock is an import block, with its target less any computed keys.
type importBlock struct {
	*block
	to addr.Resource
}

func (m *Module) addImport(b *block) error {
	to, err := decodeEndpoint(b, "to")
	if err != nil {
		return err
	}
	if to.isModule() {
		return codeError(b.pos, "the import block names a module", "write the address of a resource")
	}
	m.imports = append(m.imports, importBlock{b, to.resource(m.Address)})
	return nil
}

// Imports evaluates the import blocks, which only the root module may have.
func (e *Evaluator) Imports() Imports {
	e.mu.Lock()
	defer e.mu.Unlock()
	all := Imports{IDs: map[addr.Instance]string{}, Unexpanded: map[addr.Resource]bool{}}
	for _, b := range e.tree.Root.imports {
		complete := recovering(func() result { return known(cty.BoolVal(e.root.expandImport(b, all.IDs))) })
		if !complete.value.RawEquals(cty.True) {
			all.Unexpanded[b.to] = true
		}
	}
	return all
}

// expandImport adds the targets of a block to ids, and reports whether all are known.
func (s *scope) expandImport(b importBlock, ids map[addr.Instance]string) bool {
	repetitions := []bindings{nil}
	if expr := b.expr("for_each"); expr != nil {
		// Unlike a resource, an import block may repeat over a list.
		collection, _ := s.eval(expr, nil).value.Unmark()
		if !iterable(collection) {
			return false
		}
		repetitions = nil
		for key, value := range collection.Elements() {
			repetitions = append(repetitions, bindings{"each": known(element(key, value))})
		}
	}
	for _, bound := range repetitions {
		to, ok := s.target(unquoted(b.expr("to")), bound)
		if !ok {
			return false
		}
		ids[to] = ""
		if id, ok := knownAs(s.eval(b.expr("id"), bound).value, cty.String); ok {
			ids[to] = id.AsString()
		}
	}
	return true
}

// target evaluates the keys in the address of an instance.
func (s *scope) target(expr hcl.Expression, bound bindings) (addr.Instance, bool) {
	path, _ := chain(expr)
	for _, keyExpr := range computedKeys(expr) {
		key, _ := s.eval(keyExpr, bound).value.Unmark()
		path[slices.Index(path, computedStep)].Key = keyOf(key)
	}
	to, ok := parseEndpoint(path)
	return to.selector(false).address, ok && !slices.Contains(path, computedStep)
}

// computedKeys returns the expressions behind the computed steps of a [chain], in order.
func computedKeys(expr hcl.Expression) []hcl.Expression {
	switch expr := expr.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return computedKeys(expr.Source)
	case *hclsyntax.IndexExpr:
		return append(computedKeys(expr.Collection), expr.Key)
	default:
		return nil
	}
}
