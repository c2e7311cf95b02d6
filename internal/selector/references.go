package selector

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/tfstrata/tfstrata/internal/config"
	"github.com/tfstrata/tfstrata/state/addr"
)

// Reference is a place in the code that uses what a selector names.
type Reference struct {
	// Module is where Block is. Block is spelled as an address in it, such as
	// aws_instance.web, local.ids or output.id.
	Module addr.Module
	Block  string
	Via    config.Via
	Pos    config.Pos
	// Indirect is set where the use goes through a local, a variable or an output.
	Indirect bool
}

// Within reports whether the block that makes the reference is one of those that s names.
func (r Reference) Within(s Selector) bool {
	home, name := s.declared()
	return s.coversModule(r.Module) || r.Module == home && r.Block == name
}

// Address returns the block with its module.
func (r Reference) Address() string {
	return strings.TrimPrefix(r.Module.String()+"."+r.Block, ".")
}

// References returns, by position, the blocks of any kind that name what s
// names, and the resources that use it at a remove.
func (s Selector) References(code *config.Tree) []Reference {
	references := s.mentions(code)
	taken := map[config.Pos]bool{}
	for _, reference := range references {
		taken[reference.Pos] = true
	}
	for _, block := range code.Resources() {
		for _, edge := range code.Dependencies(block.Address) {
			if s.CoversResource(edge.On) && !taken[edge.Pos] && !s.CoversResource(block.Address) {
				taken[edge.Pos] = true
				references = append(references, Reference{block.Address.Module, localName(block.Address), edge.Via, edge.Pos, true})
			}
		}
	}
	slices.SortFunc(references, func(a, b Reference) int {
		return cmp.Or(strings.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line),
			strings.Compare(a.Address(), b.Address()), cmp.Compare(a.Via, b.Via))
	})
	return slices.Compact(references)
}

func localName(r addr.Resource) string {
	r.Module = addr.Module{}
	return r.String()
}

// declared returns the module that declares what s names, and its name there.
func (s Selector) declared() (addr.Module, string) {
	if !s.isModule() {
		return s.module, localName(s.instance.Resource())
	}
	var parent addr.Module
	for _, call := range s.calls[:len(s.calls)-1] {
		parent = parent.Child(call.Name)
	}
	return parent, "module." + s.calls[len(s.calls)-1].Name
}

// mentions searches the files of the one module that can name it. A
// config.Tree links only resources, and an output or a local fails a plan just as well.
func (s Selector) mentions(code *config.Tree) []Reference {
	home, name := s.declared()
	module := code.Module(home)
	var references []Reference
	for file, source := range code.Sources {
		if module == nil || path.Dir(file) != module.Dir {
			continue
		}
		for _, block := range blocksOf(file, source) {
			eachUse(block.Body, func(argument string, use hcl.Traversal) {
				if strings.HasPrefix(dotted(use), name+".") {
					at := config.Pos{File: file, Line: use.SourceRange().Start.Line}
					references = append(references, Reference{Module: home, Block: blockName(block, argument), Via: viaOf[argument], Pos: at})
				}
			})
		}
	}
	return references
}

var viaOf = map[string]config.Via{"depends_on": config.DependsOnArg, "replace_triggered_by": config.ReplaceTrigger}

var (
	typeAndName = []string{"type", "name"}
	justName    = []string{"name"}
	// users are the blocks whose references must resolve.
	users = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "resource", LabelNames: typeAndName}, {Type: "data", LabelNames: typeAndName},
		{Type: "ephemeral", LabelNames: typeAndName}, {Type: "module", LabelNames: justName},
		{Type: "output", LabelNames: justName}, {Type: "provider", LabelNames: justName},
		{Type: "variable", LabelNames: justName}, {Type: "check", LabelNames: justName}, {Type: "locals"}, {Type: "import"},
	}}
)

// blocksOf drops diagnostics, as the file has been loaded once already.
func blocksOf(name string, source []byte) hcl.Blocks {
	var file *hcl.File
	switch syntax, isJSON := strings.CutSuffix(name, ".json"); {
	case path.Ext(syntax) != ".tf" && path.Ext(syntax) != ".tofu":
		return nil
	case isJSON:
		file, _ = json.Parse(source, name)
	default:
		file, _ = hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	}
	content, _, _ := file.Body.PartialContent(users)
	return content.Blocks
}

func blockName(block *hcl.Block, argument string) string {
	switch block.Type {
	case "locals":
		return "local." + argument
	case "resource":
		return strings.Join(block.Labels, ".")
	default:
		return strings.Join(append([]string{block.Type}, block.Labels...), ".")
	}
}

// eachUse calls found for each reference in a body, however deep.
func eachUse(body hcl.Body, found func(argument string, use hcl.Traversal)) {
	arguments, _ := body.JustAttributes() // it complains of nested blocks, and returns the rest
	for name, argument := range arguments {
		uses := argument.Expr.Variables()
		if name == "depends_on" && len(uses) == 0 { // JSON syntax, where entries are plain strings
			entries, _ := hcl.ExprList(argument.Expr)
			for _, entry := range entries {
				use, _ := hcl.AbsTraversalForExpr(entry)
				uses = append(uses, use)
			}
		}
		for _, use := range uses {
			found(name, use)
		}
	}
	if native, ok := body.(*hclsyntax.Body); ok {
		for _, nested := range native.Blocks {
			eachUse(nested.Body, found)
		}
	}
}

// dotted spells a reference up to its first index, with a dot after each name.
func dotted(use hcl.Traversal) string {
	var text string
	for _, step := range use {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			text = step.Name + "."
		case hcl.TraverseAttr:
			text += step.Name + "."
		default:
			return strings.TrimPrefix(text, "resource.")
		}
	}
	return strings.TrimPrefix(text, "resource.")
}
