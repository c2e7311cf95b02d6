package follow

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/remedy/hcledit"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/state/addr"
)

// site is a module instance, or the file of a Terragrunt unit.
type site interface {
	Eval(expr hcl.Expression, names map[string]cty.Value) cty.Value
	Local(name string) hcl.Expression
}

// constants is a variable file, or the default of a variable.
type constants struct{}

func (constants) Local(string) hcl.Expression { return nil }

func (constants) Eval(expr hcl.Expression, _ map[string]cty.Value) cty.Value {
	v, diags := limit.Constant(expr)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return v
}

// scope is a site with the names that blocks and for expressions have added to it.
type scope struct {
	site    site
	names   map[string]cty.Value
	origins map[string]origin
}

// origin is the element of a collection that a name stands for.
type origin struct {
	collection node
	key        cty.Value
	// isPair is set for each and iterators, which have the element as their value.
	isPair bool
}

func moduleScope(s config.Site) scope { return scope{site: s} }

// repeated returns the scope inside one instance of a resource or a module block.
func repeated(s config.Site, block config.Block, key addr.Key) scope {
	inner := scope{site: s, names: s.Repetition(block, key)}
	if over := block.Argument("for_each"); over != nil {
		inner.origins = map[string]origin{"each": {node{over.Expr, moduleScope(s)}, keyValue(key), true}}
	}
	return inner
}

func keyValue(key addr.Key) cty.Value { return cty.StringVal(key.Name()) }

// bind adds a name. Without an origin, its value cannot be changed.
func (s scope) bind(name string, v cty.Value, from *origin) scope {
	inner := scope{s.site, map[string]cty.Value{}, map[string]origin{}}
	maps.Copy(inner.names, s.names)
	maps.Copy(inner.origins, s.origins)
	inner.names[name] = v
	delete(inner.origins, name)
	if from != nil {
		inner.origins[name] = *from
	}
	return inner
}

// node is an expression where it stands.
type node struct {
	expr hcl.Expression
	scope
}

func (n node) with(expr hcl.Expression) node { return node{expr, n.scope} }

// isElement reports whether an expression takes its value from an element of a collection that is gone through.
func (n node) isElement() bool {
	return slices.ContainsFunc(n.expr.Variables(), func(t hcl.Traversal) bool {
		_, is := n.origins[t.RootName()]
		return is
	})
}

func (n node) eval() cty.Value { return n.site.Eval(n.expr, n.names) }

func (n node) value() any { return config.Approximate(n.eval()) }

// elements returns the keys and the values of a collection, and false if its keys are not known.
func (n node) elements() (keys, values []cty.Value, known bool) {
	over := n.eval()
	if !over.IsKnown() || over.IsNull() || !over.CanIterateElements() || over.Type().IsSetType() && !over.IsWhollyKnown() {
		return nil, nil, false
	}
	for key, v := range over.Elements() {
		keys, values = append(keys, key), append(values, v)
	}
	return keys, values, true
}

// inCollection takes a goal for an element to the collection that holds it. An
// element of a set has no place there, so the goal becomes one for the whole set.
func (s *solver) inCollection(collection node, key cty.Value, g goal) (*hcledit.Edit, error) {
	if !collection.eval().Type().IsSetType() {
		return s.set(collection, g.behind(addr.Step{Key: config.KeyOf(key)}))
	}
	keys, _, _ := collection.elements()
	for i, other := range keys {
		if other.RawEquals(key) {
			return s.set(collection, g.behind(addr.Step{Key: addr.IntKey(i)}).whole(collection.value()))
		}
	}
	return nil, computed(collection)
}
