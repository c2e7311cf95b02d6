package config

import (
	"strings"
	"sync"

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
	// written is read from body on first use.
	written     *written
	readWritten sync.Once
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
