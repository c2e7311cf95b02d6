package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Module is the code of one module, in the place where it is called.
type Module struct {
	Address addr.Module
	// Dir is its folder, spelled as in [Pos].
	Dir string
	// Call is the block that calls it, and nil for the root.
	Call      *Call
	Calls     map[string]*Call
	Variables map[string]*Variable
	Outputs   map[string]*Output
	// Providers lists its provider blocks.
	Providers []Provider
	// RequiredProviders is keyed by local name.
	RequiredProviders map[string]Requirement
	Backend           Backend

	resources []*Resource
	locals    map[string]hcl.Expression
	moves     moveIndex
}

// Call is a module block.
type Call struct {
	// Address is that of the module which is called.
	Address addr.Module
	// Source is as written, so it may hold credentials.
	Source string
	// Version is the version constraint, or "".
	Version   string
	Pos       Pos
	Repeat    addr.KeyKind
	DependsOn []DependsOn
	// Why gives the cause and the fix for a call in [Tree.Unloaded].
	Why string

	block          *block
	parent, module *Module
	computedSource bool
}

// Variable is a variable block.
type Variable struct {
	Name                 string
	Pos                  Pos
	Sensitive, Ephemeral bool
	// Required is set where there is no default.
	Required bool

	block *block
}

// Output is an output block.
type Output struct {
	Name                 string
	Pos                  Pos
	Sensitive, Ephemeral bool

	block *block
}

// decode fills m from the code in its folder, and adds what it declares to t.
func (m *Module) decode(code *folder, t *Tree) error {
	m.Calls, m.Variables, m.Outputs = map[string]*Call{}, map[string]*Variable{}, map[string]*Output{}
	m.RequiredProviders, m.Backend, m.locals = code.requirements, code.backend, code.locals
	declared := slices.SortedFunc(maps.Values(code.declared), func(a, b *block) int {
		return cmp.Or(a.pos.compare(b.pos), slices.Compare(a.labels, b.labels))
	})
	for _, b := range slices.Concat(declared, code.statements) {
		if err := m.decodeBlock(b, t); err != nil {
			return err
		}
	}
	return nil
}

func (m *Module) decodeBlock(b *block, t *Tree) error {
	sensitive, ephemeral := maybeTrue(b.expr("sensitive")), maybeTrue(b.expr("ephemeral"))
	switch b.kind {
	case "variable":
		m.Variables[b.labels[0]] = &Variable{b.labels[0], b.pos, sensitive, ephemeral, b.expr("default") == nil, b}
	case "output":
		m.Outputs[b.labels[0]] = &Output{b.labels[0], b.pos, sensitive, ephemeral, b}
	case "provider":
		alias, _ := literalString(b.expr("alias"))
		m.Providers = append(m.Providers, Provider{b.labels[0], alias, b.pos})
	case "module":
		return m.decodeCall(b, t)
	case "moved":
		return m.moves.add(b)
	case "removed":
		return t.addRemoval(m, b)
	case "import":
		return t.addImport(m, b)
	default:
		return m.decodeResource(b, t)
	}
	return nil
}

func (m *Module) decodeCall(b *block, t *Tree) (err error) {
	if err := checkNames(b); err != nil {
		return err
	}
	source := b.expr("source")
	if source == nil {
		return codeError(b.pos, "the module block has no source", `add source = "./path"`)
	}
	call := &Call{Address: m.Address.Child(b.labels[0]), Pos: b.pos, Repeat: repeatOf(b), block: b, parent: m}
	if text, ok := constantString(source); ok {
		call.Source = text
	} else {
		call.Source, call.computedSource = t.text(source), true
	}
	if text, ok := constantString(b.expr("version")); ok {
		call.Version = text
	}
	call.DependsOn, err = t.decodeDependsOn(b)
	m.Calls[b.labels[0]] = call
	return err
}

func repeatOf(b *block) addr.KeyKind {
	switch {
	case b.expr("count") != nil:
		return addr.CountKey
	case b.expr("for_each") != nil:
		return addr.ForEachKey
	default:
		return addr.NoKey
	}
}
