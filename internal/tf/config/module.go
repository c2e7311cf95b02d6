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
	Call    *Call
	Calls   map[string]*Call
	Outputs map[string]*Output
	// Providers lists its provider blocks.
	Providers []Provider
	// RequiredProviders is keyed by local name.
	RequiredProviders map[string]Requirement
	Backend           Backend

	blocks         []*block
	providerBlocks []*block
	resources      []*Resource
	variables      map[string]*variable
	locals         map[string]hcl.Expression
	moves          moveIndex
	imports        []importBlock
	// backendBlock is nil where Backend is zero.
	backendBlock *block
	// bounds is that of the whole tree, and nil in any module but the root.
	bounds *bounds
}

// Call is a module block.
type Call struct {
	// Address is that of the module which is called.
	Address   addr.Module
	Pos       Pos
	Repeat    addr.KeyKind
	DependsOn []DependsOn
	// Why gives the cause and the fix for a call in [Tree.Unloaded].
	Why string

	// source is as written, so it may hold credentials. version is a constraint, or "".
	source, version string
	block           *block
	parent, module  *Module
	computedSource  bool
}

// variable is a variable block.
type variable struct {
	name string
	// secret is set where it is sensitive or ephemeral, and required where it has no default.
	secret, required bool
	block            *block
}

// Output is an output block.
type Output struct {
	Pos Pos

	secret bool
	block  *block
}

// decode fills m from the code in its folder, and adds what it declares to t.
func (m *Module) decode(code *folder, t *Tree) error {
	m.Calls, m.variables, m.Outputs = map[string]*Call{}, map[string]*variable{}, map[string]*Output{}
	m.moves = moveIndex{from: map[selector]*move{}, to: map[string]*move{}, mentioned: map[selector]bool{}}
	m.backendBlock = code.backendBlock
	m.RequiredProviders, m.Backend, m.locals = code.requirements, code.backend, code.locals
	declared := slices.SortedFunc(maps.Values(code.declared), func(a, b *block) int {
		return cmp.Or(a.pos.Compare(b.pos), slices.Compare(a.labels, b.labels))
	})
	m.blocks = slices.Concat(declared, code.statements)
	for _, b := range m.blocks {
		if err := m.decodeBlock(b, t); err != nil {
			return err
		}
	}
	return nil
}

func (m *Module) decodeBlock(b *block, t *Tree) error {
	secret := maybeTrue(b.expr("sensitive")) || maybeTrue(b.expr("ephemeral"))
	switch b.kind {
	case "variable":
		m.variables[b.labels[0]] = &variable{name: b.labels[0], secret: secret, required: b.expr("default") == nil, block: b}
	case "output":
		m.Outputs[b.labels[0]] = &Output{Pos: b.pos, secret: secret, block: b}
	case "provider":
		alias, _ := literalString(b.expr("alias"))
		m.Providers, m.providerBlocks = append(m.Providers, Provider{b.labels[0], alias, b.pos}), append(m.providerBlocks, b)
	case "module":
		return m.decodeCall(b, t)
	case "moved":
		return m.moves.add(b)
	case "removed":
		return t.addRemoval(m, b)
	case "import":
		return m.addImport(b)
	case "resource", "data", "ephemeral":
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
		call.source = text
	} else {
		call.source, call.computedSource = t.text(source), true
	}
	call.version, _ = constantString(b.expr("version"))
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
