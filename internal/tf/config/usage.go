package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfstrata/tfstrata/state/addr"
)

// usage lists the references and function calls in an expression.
type usage struct {
	references []reference
	functions  []string
	// jsonObjects is set where JSON syntax holds an object, which may be a
	// block, and jsonDynamic where one of them has a "dynamic" member.
	jsonObjects, jsonDynamic bool
}

// reference is a use of a named value, such as aws_subnet.a[count.index].id.
type reference struct {
	// path includes computed indexes and splats, as [computedStep], and what follows them.
	path addr.Path
	// literal is the number of steps before the first of those, which are
	// all that Terraform sees when it orders its graph.
	literal int
	pos     Pos
}

func usageOf(expr hcl.Expression) (u usage) {
	if isJSON(expr) {
		u.addJSON(expr)
	} else if native, ok := expr.(hclsyntax.Expression); ok {
		u.addNative(native, expr.Range().End.Line)
	}
	return u
}

func (u *usage) addJSON(expr hcl.Expression) {
	if list, ok := elements(expr); ok {
		for _, element := range list {
			u.addJSON(element)
		}
	} else if pairs, ok := members(expr); ok {
		u.jsonObjects = true
		for _, pair := range pairs {
			name, _ := literalString(pair.Key)
			u.jsonDynamic = u.jsonDynamic || name == "dynamic"
			u.addJSON(pair.Key)
			u.addJSON(pair.Value)
		}
	} else if text, ok := literalString(expr); ok {
		at := expr.Range()
		if template, diags := hclsyntax.ParseTemplate([]byte(text), at.Filename, at.Start); !diags.HasErrors() {
			u.addNative(template, at.End.Line)
		}
	}
}

// addNative needs lastLine because a \n in a JSON string starts no new line in the file.
func (u *usage) addNative(expr hclsyntax.Expression, lastLine int) {
	longest := map[hcl.Range]addr.Path{}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.FunctionCallExpr:
			u.functions = append(u.functions, node.Name)
		case hclsyntax.Expression:
			if path, root := chain(node); root != nil && len(path) > len(longest[root.Traversal[0].SourceRange()]) {
				longest[root.Traversal[0].SourceRange()] = path
			}
		}
		return nil
	})
	// Variables leaves out the names that a for expression binds.
	for _, traversal := range expr.Variables() {
		at := traversal[0].SourceRange()
		path := longest[at]
		if path == nil {
			path = stepsOf(traversal)
		}
		u.references = append(u.references, reference{path, len(traversal), Pos{at.Filename, min(at.Start.Line, lastLine)}})
	}
}

// member returns the attribute or output that a reference reads, or "" for
// all of them. The first n steps name the block, and a key follows if it repeats.
func (r reference) member(n int, repeat addr.KeyKind) (name string, literal bool) {
	if repeat != addr.NoKey {
		n++
	}
	return field(r.path, n), n < r.literal
}

// resource returns the resource that a reference made in module would name,
// and the number of steps that name it.
func (r reference) resource(module addr.Module) (addr.Resource, int) {
	if mode, ok := modes[r.path[0].Attr]; ok {
		return addr.Resource{Module: module, Mode: mode, Type: field(r.path, 1), Name: field(r.path, 2)}, 3
	}
	return addr.Resource{Module: module, Type: r.path[0].Attr, Name: field(r.path, 1)}, 2
}

// references returns the references in b's argument or nested blocks of one
// name, except those to the iterators of dynamic blocks.
func (b *block) references(name string, iterators []string) []reference {
	refs := slices.DeleteFunc(usageOf(b.expr(name)).references, func(ref reference) bool {
		return slices.Contains(iterators, ref.path[0].Attr)
	})
	for _, child := range b.children(name) {
		inner := iterators
		if child.isDynamic() {
			refs = append(refs, child.references("for_each", iterators)...)
			inner = append(slices.Clip(iterators), child.iterator())
		}
		refs = append(refs, child.content().allReferences(inner)...)
	}
	return refs
}

func (b *block) allReferences(iterators []string) []reference {
	var refs []reference
	for _, name := range b.names() {
		refs = append(refs, b.references(name, iterators)...)
	}
	return refs
}

func staticReference(expr hcl.Expression) (reference, bool) {
	path, ok := staticPath(expr)
	return reference{path, len(path), posOf(expr.Range())}, ok
}

// staticReferences reads a list of addresses, such as replace_triggered_by.
func staticReferences(list hcl.Expression) []reference {
	var refs []reference
	entries, _ := elements(list)
	for _, entry := range entries {
		if ref, ok := staticReference(entry); ok {
			refs = append(refs, ref)
		}
	}
	return refs
}
