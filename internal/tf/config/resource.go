package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/state/addr"
)

// Resource is a resource, data or ephemeral block.
type Resource struct {
	Address addr.Resource
	Pos     Pos
	Repeat  addr.KeyKind
	// ProviderName is the provider's local name, given or implied by the type.
	ProviderName, ProviderAlias string
	Ignores                     []Ignore
	// PreventDestroy is where prevent_destroy is switched on, or nil.
	PreventDestroy      *Pos
	CreateBeforeDestroy bool
	// Abandons is set by lifecycle { destroy = false }.
	Abandons  bool
	DependsOn []DependsOn

	// block is all that is written, and body the part that goes to the provider.
	block, body *block
}

var modes = map[string]addr.Mode{"resource": addr.Managed, "data": addr.Data, "ephemeral": addr.Ephemeral}

func (m *Module) decodeResource(b *block, t *Tree) (err error) {
	if err := checkNames(b); err != nil {
		return err
	}
	lifecycle := b.child("lifecycle")
	// The block named _ holds arguments whose names the language reserves.
	body := b.without("count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection", "_").overlaid(b.child("_"))
	r := &Resource{
		Address:             addr.Resource{Module: m.Address, Mode: modes[b.kind], Type: b.labels[0], Name: b.labels[1]},
		Pos:                 b.pos,
		Repeat:              repeatOf(b),
		CreateBeforeDestroy: isTrue(lifecycle.expr("create_before_destroy")),
		Abandons:            lifecycle.expr("destroy") != nil && !maybeTrue(lifecycle.expr("destroy")),
		block:               b,
		body:                body,
	}
	r.ProviderName, _, _ = strings.Cut(r.Address.Type, "_")
	if path, ok := staticPath(b.expr("provider")); ok {
		r.ProviderName, r.ProviderAlias = field(path, 0), field(path, 1)
	}
	if guard := lifecycle.expr("prevent_destroy"); maybeTrue(guard) {
		r.PreventDestroy = new(posOf(guard.Range()))
	}
	if r.Ignores, err = t.decodeIgnores(lifecycle.expr("ignore_changes")); err != nil {
		return err
	}
	r.DependsOn, err = t.decodeDependsOn(b)
	m.resources, t.resources[r.Address] = append(m.resources, r), r
	return err
}

// checkNames refuses labels that could not be part of an address.
func checkNames(b *block) error {
	for _, label := range b.labels {
		if !hclsyntax.ValidIdentifier(label) {
			return codeError(b.pos, "the "+b.kind+" block has an invalid name", "start it with a letter, and use only letters, digits, _ and -")
		}
	}
	return nil
}

// Arguments returns the names of the arguments and nested blocks that go to the
// provider, sorted.
func (r *Resource) Arguments() []string { return r.body.names() }

// Sets reports whether the code writes the argument or nested block at path.
// A literal null does not count. Any path inside an argument's value does,
// and so does a dynamic block, whatever it expands to.
func (r *Resource) Sets(path addr.Path) bool { return r.body.sets(path) }

func (b *block) sets(path addr.Path) bool {
	if len(path) == 0 {
		return true
	}
	name, rest := field(path, 0), path[1:]
	if expr := b.expr(name); expr != nil {
		return !isNull(expr)
	}
	blocks := b.children(name)
	if len(rest) > 0 && rest[0].Key.Kind() == addr.CountKey {
		if index := rest[0].Key.Index(); !slices.ContainsFunc(blocks, (*block).isDynamic) {
			return index >= 0 && index < len(blocks) && blocks[index].sets(rest[1:])
		}
		rest = rest[1:]
	}
	return slices.ContainsFunc(blocks, func(child *block) bool {
		if !child.isDynamic() && len(child.labels) > 0 && len(rest) > 0 {
			return child.labels[0] == field(rest, 0) && child.sets(rest[1:])
		}
		return child.content().sets(rest)
	})
}

// ArgumentPos returns where a top-level argument or the first nested block of
// a name is written, and failing that where the resource is.
func (r *Resource) ArgumentPos(name string) Pos {
	for _, b := range []*block{r.body, r.block} {
		if arg := b.args[name]; arg != nil {
			return posOf(arg.NameRange)
		}
		if blocks := b.children(name); len(blocks) > 0 && blocks[0].pos != (Pos{}) {
			return blocks[0].pos
		}
	}
	return r.Pos
}
