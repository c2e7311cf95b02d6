package config

import (
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Site is a module instance, for those who follow a value through its expressions.
type Site struct{ scope *scope }

// Block is a block as it is written, with its override files merged in.
type Block struct{ block *block }

// SiteOf returns the module instance that holds an object, if the code makes that object.
func (e *Evaluator) SiteOf(instance addr.Instance) (Site, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.tree.Resource(instance.Resource())
	if r == nil {
		return Site{}, false
	}
	s, _ := e.scopeOf(r, instance)
	return Site{s}, s != nil
}

// Variable returns the value of a variable of the root module, as [Approximate] gives it.
func (e *Evaluator) Variable(name string) any {
	e.mu.Lock()
	defer e.mu.Unlock()
	if v := e.tree.Root.variables[name]; v != nil {
		return Approximate(e.root.variable(v).value)
	}
	return nil
}

// Eval evaluates an expression with further names, such as each. It leaves out the marks.
func (s Site) Eval(expr hcl.Expression, names map[string]cty.Value) cty.Value {
	return s.evaluate(names, func(bound bindings) result { return s.scope.eval(expr, bound) })
}

// Object evaluates a block to an object of what is set in it.
func (s Site) Object(b Block, names map[string]cty.Value) cty.Value {
	return s.evaluate(names, func(bound bindings) result { return s.scope.object(b.block, bound) })
}

func (s Site) evaluate(names map[string]cty.Value, compute func(bindings) result) cty.Value {
	s.scope.evaluator.mu.Lock()
	defer s.scope.evaluator.mu.Unlock()
	bound := bindings{}
	for name, value := range names {
		bound[name] = known(value)
	}
	value, _ := recovering(func() result { return compute(bound) }).value.UnmarkDeep()
	return value
}

// Repetition returns count or each for one instance of a resource or a module block.
func (s Site) Repetition(b Block, key addr.Key) map[string]cty.Value {
	s.scope.evaluator.mu.Lock()
	defer s.scope.evaluator.mu.Unlock()
	names := map[string]cty.Value{}
	for name, bound := range s.scope.expand(b.block).bindings(key) {
		names[name] = bound.value
	}
	return names
}

// Local returns the expression of a local value, or nil.
func (s Site) Local(name string) hcl.Expression { return s.scope.module.locals[name] }

// Variable returns the block of a variable.
func (s Site) Variable(name string) (Block, bool) {
	if v := s.scope.module.variables[name]; v != nil {
		return Block{v.block}, true
	}
	return Block{}, false
}

// DataSource returns one of the module's, or nil.
func (s Site) DataSource(typeName, name string) *Resource {
	return s.scope.evaluator.tree.Resource(addr.Resource{Module: s.scope.module.Address, Mode: addr.Data, Type: typeName, Name: name})
}

// Caller returns the module block that makes this instance, with its site and the
// instance's key. It reports false for the root module.
func (s Site) Caller() (site Site, call Block, key addr.Key, found bool) {
	if s.scope.parent == nil {
		return Site{}, Block{}, addr.Key{}, false
	}
	return Site{s.scope.parent}, Block{s.scope.module.Call.block}, s.scope.key, true
}

// Output follows a path that starts after module. to the expression of an output. rest is the path inside its value.
func (s Site) Output(path addr.Path) (inner Site, expr hcl.Expression, rest addr.Path) {
	s.scope.evaluator.mu.Lock()
	defer s.scope.evaluator.mu.Unlock()
	call, key, at := s.scope.module.Calls[field(path, 0)], addr.Key{}, 1
	if call != nil && call.Repeat != addr.NoKey && len(path) > 1 {
		key, at = path[1].Key, 2
		if path[1].Attr != "" {
			key = addr.StringKey(path[1].Attr)
		}
	}
	if call == nil || call.module == nil || call.module.Outputs[field(path, at)] == nil {
		return Site{}, nil, nil
	}
	return Site{s.scope.child(call, key)}, call.module.Outputs[field(path, at)].block.expr("value"), path[at+1:]
}

// Block returns all of a resource's block, and Body the part of it that goes to the provider.
func (r *Resource) Block() Block { return Block{r.block} }

// Body is described at [Resource.Block].
func (r *Resource) Body() Block { return Block{r.body} }

// Syntax returns the block without its overrides, or nil if it is in JSON syntax.
func (b Block) Syntax() *hclsyntax.Block { return b.block.syntax }

// Pos returns where the block starts.
func (b Block) Pos() Pos { return b.block.pos }

// Argument returns one of the block's arguments, or nil.
func (b Block) Argument(name string) *hcl.Attribute { return b.block.args[name] }

// Blocks returns the nested blocks of one name, dynamic ones included.
func (b Block) Blocks(name string) (blocks []Block) {
	for _, child := range b.block.children(name) {
		blocks = append(blocks, Block{child})
	}
	return blocks
}

// Dynamic returns the name of a dynamic block's iterator and its content, or false for any other block.
func (b Block) Dynamic() (iterator string, content Block, isDynamic bool) {
	return b.block.iterator(), Block{b.block.content()}, b.block.isDynamic()
}

// Arguments is what the code gives to each instance of a resource, a data source and a provider
// configuration, by its address. The values are as [Approximate] gives them.
type Arguments struct {
	Made map[string]any
	// Dormant has the blocks that are not known to make any instance.
	Dormant map[string]any
}

// Arguments evaluates them all.
func (e *Evaluator) Arguments() Arguments {
	e.mu.Lock()
	defer e.mu.Unlock()
	all := Arguments{map[string]any{}, map[string]any{}}
	e.root.eachScope(func(s *scope) {
		evaluate := func(b *block, bound bindings) any {
			return Approximate(recovering(func() result { return s.object(b, bound) }).value)
		}
		made := all.Made
		if s.isDormant() {
			made = all.Dormant
		}
		for _, r := range s.module.resources {
			x := s.expand(r.block)
			for _, key := range x.someKeys() {
				made[s.instance(r, key).String()] = evaluate(r.body, x.bindings(key))
			}
			if len(x.someKeys()) == 0 {
				all.Dormant[s.instance(r, addr.Key{}).String()] = evaluate(r.body, nil)
			}
		}
		for i, p := range s.module.Providers {
			made[strings.Trim(s.address.String()+".provider."+p.Name+"."+p.Alias, ".")] = evaluate(s.module.providerBlocks[i], nil)
		}
	})
	return all
}

func (s *scope) isDormant() bool {
	return s.parent != nil && (s.parent.isDormant() || s.parent.expand(s.module.Call.block).lacks(s.key))
}

// Approximate converts a value to JSON, with [UnknownText] for each part that is not known.
func Approximate(value cty.Value) any {
	value, _ = value.UnmarkDeep()
	if decoded, ok := ToJSON(value); ok {
		return decoded
	}
	if !iterable(value) {
		return UnknownText
	}
	list, object := []any{}, map[string]any{}
	for key, member := range value.Elements() {
		if value.Type().IsMapType() || value.Type().IsObjectType() {
			object[key.AsString()] = Approximate(member)
		} else {
			list = append(list, Approximate(member))
		}
	}
	if len(object) > 0 {
		return object
	}
	return list
}

// Reload reads the code again, with other contents for some of its files.
func (t *Tree) Reload(replaced map[string][]byte, in Inputs) (*Tree, error) {
	sources := maps.Clone(t.Sources)
	for name, source := range replaced {
		if _, isOwn := sources[name]; isOwn {
			sources[name] = source
		}
	}
	return Load(Memory(sources), Options{Tofu: t.tofu, Inputs: &in})
}

// Steps returns the path that a traversal spells.
func Steps(traversal hcl.Traversal) addr.Path { return stepsOf(traversal) }

// KeyOf returns the key that a value stands for, or the zero Key.
func KeyOf(value cty.Value) addr.Key { return keyOf(value) }
