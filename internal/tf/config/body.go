package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// block is a block of either syntax, read without a provider's schema. In
// JSON a provider's nested blocks look like arguments, and are kept as such.
type block struct {
	kind   string
	labels []string
	pos    Pos
	args   hcl.Attributes
	blocks []*block
	// syntax is nil in JSON syntax.
	syntax *hclsyntax.Block
	// lossy is set where JSON syntax repeats a name. args then holds only the first.
	lossy bool
}

var resourceGrammar = map[string]int{"lifecycle": 0, "connection": 0, "provisioner": 1, "dynamic": 1, "_": 0}

// grammar lists, for each kind of block that the language defines, the blocks
// inside it and how many labels they take. A file is of the kind "".
var grammar = map[string]map[string]int{
	"": {
		"resource": 2, "data": 2, "ephemeral": 2, "module": 1, "variable": 1, "output": 1, "provider": 1,
		"action": 2, "check": 1, "locals": 0, "terraform": 0, "moved": 0, "removed": 0, "import": 0,
	},
	"resource":  resourceGrammar,
	"data":      resourceGrammar,
	"ephemeral": resourceGrammar,
	"module":    {"lifecycle": 0},
	"dynamic":   {"content": 0},
	"content":   {"dynamic": 1},
	"check":     {"data": 2},
	"removed":   {"lifecycle": 0, "provisioner": 1},
	"terraform": {"required_providers": 0, "backend": 1, "cloud": 0},
	"backend":   {"workspaces": 0},
	"cloud":     {"workspaces": 0},
}

func parseBody(name string, source []byte) (hcl.Body, error) {
	file, diags := limit.ParseFile(source, name)
	if diags.HasErrors() {
		return nil, syntaxError(name, diags)
	}
	return file.Body, nil
}

// parseFile returns the top-level blocks of a file that are in the grammar.
func parseFile(name string, source []byte) ([]*block, error) {
	body, err := parseBody(name, source)
	if err != nil {
		return nil, err
	}
	file, diags := readBlock(&hcl.Block{Body: body}, true)
	if diags.HasErrors() {
		return nil, syntaxError(name, diags)
	}
	return slices.DeleteFunc(file.blocks, func(b *block) bool {
		_, known := grammar[""][b.kind]
		return !known
	}), nil
}

// readBlock converts a block. builtin says that the language defines it: a
// provider is free to call a block of its own "data" or "check".
func readBlock(from *hcl.Block, builtin bool) (*block, hcl.Diagnostics) {
	nested := grammar["content"]
	if builtin {
		nested = grammar[from.Type]
	}
	schema := &hcl.BodySchema{}
	for kind, labels := range nested {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: kind, LabelNames: []string{"type", "name"}[2-labels:]})
	}
	content, rest, diags := from.Body.PartialContent(schema)
	args, argDiags := rest.JustAttributes()
	b := &block{kind: from.Type, labels: from.Labels, pos: posOf(from.DefRange), args: args}
	children := content.Blocks
	native, isNative := from.Body.(*hclsyntax.Body)
	if isNative {
		children = nil
		for _, child := range native.Blocks {
			children = append(children, child.AsHCLBlock())
		}
	} else {
		b.lossy = argDiags.HasErrors()
	}
	for i, child := range children {
		_, builtin := nested[child.Type]
		read, childDiags := readBlock(child, builtin)
		if isNative {
			read.syntax = native.Blocks[i]
		}
		b.blocks, diags = append(b.blocks, read), append(diags, childDiags...)
	}
	return b, diags
}

// name returns the type of block that b generates. For a dynamic block that is its label.
func (b *block) name() string {
	if b.isDynamic() {
		return b.labels[0]
	}
	return b.kind
}

// title reads as the block's first line does.
func (b *block) title() string {
	title := b.kind
	for _, label := range b.labels {
		title += " " + strconv.Quote(label)
	}
	return title
}

// address spells a top-level block within its module, as in aws_instance.web or output.id.
func (b *block) address() string {
	return strings.TrimPrefix(strings.Join(slices.Concat([]string{b.kind}, b.labels), "."), "resource.")
}

func (b *block) isDynamic() bool { return b.kind == "dynamic" && len(b.labels) == 1 }

// iterator returns the name under which a dynamic block offers each element.
func (b *block) iterator() string {
	if path, ok := staticPath(b.expr("iterator")); ok {
		return path[0].Attr
	}
	return b.name()
}

// content returns the content block of a dynamic block, and any other block itself.
func (b *block) content() *block {
	if b.isDynamic() {
		return b.child("content")
	}
	return b
}

// expr returns an argument's expression, or nil.
func (b *block) expr(name string) hcl.Expression {
	if arg := b.args[name]; arg != nil {
		return arg.Expr
	}
	return nil
}

// children returns the nested blocks of one name, dynamic ones included.
func (b *block) children(name string) (found []*block) {
	for _, child := range b.blocks {
		if child.name() == name {
			found = append(found, child)
		}
	}
	return found
}

// child returns the first nested block of a kind, or an empty block.
func (b *block) child(kind string) *block {
	for _, child := range b.blocks {
		if child.kind == kind {
			return child
		}
	}
	return &block{}
}

// without returns a copy of b that lacks the arguments and blocks of the given names.
func (b *block) without(names ...string) *block {
	rest := *b
	rest.args = hcl.Attributes{}
	maps.Copy(rest.args, b.args)
	for _, name := range names {
		delete(rest.args, name)
	}
	rest.blocks = slices.DeleteFunc(slices.Clone(b.blocks), func(child *block) bool { return slices.Contains(names, child.name()) })
	return &rest
}

// names returns the sorted names of b's arguments and nested blocks.
func (b *block) names() []string {
	names := slices.Collect(maps.Keys(b.args))
	for _, child := range b.blocks {
		names = append(names, child.name())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// overlaid returns a copy of b in which top's arguments and nested blocks replace
// those of the same name.
func (b *block) overlaid(top *block) *block {
	merged := b.without(top.names()...)
	maps.Copy(merged.args, top.args)
	merged.blocks = append(merged.blocks, top.blocks...)
	merged.lossy = b.lossy || top.lossy
	return merged
}
