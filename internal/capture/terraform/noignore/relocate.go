package noignore

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// Move pairs a scratch folder with the one that it stands for, both with
// forward slashes.
type Move struct{ Scratch, Real string }

// Relocate makes path.cwd and abspath() give what they would in the real
// folders. The first move that fits a path counts.
func Relocate(name string, source []byte, moves []Move) []byte {
	before, after := strings.Repeat("replace(", len(moves)), ""
	for _, move := range moves {
		after += ", " + quote(move.Scratch) + ", " + quote(move.Real) + ")"
	}
	return editExpressions(name, source, func(node hclsyntax.Node) []edit {
		if !readsLocation(node) {
			return nil
		}
		start, end := node.Range().Start.Byte, node.Range().End.Byte
		return []edit{{start, start, before}, {end, end, after}}
	})
}

// HideClock turns plantimestamp() into timestamp(), which a plan leaves unknown.
// The time of this plan differs from any that was applied.
func HideClock(name string, source []byte) []byte {
	return editExpressions(name, source, func(node hclsyntax.Node) []edit {
		if call := callTo("plantimestamp", node); call != nil {
			return []edit{{call.NameRange.Start.Byte, call.NameRange.End.Byte, "timestamp"}}
		}
		return nil
	})
}

func quote(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

func callTo(function string, node hclsyntax.Node) *hclsyntax.FunctionCallExpr {
	if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && strings.TrimPrefix(call.Name, "core::") == function {
		return call
	}
	return nil
}

func readsLocation(node hclsyntax.Node) bool {
	if ref, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && len(ref.Traversal) == 2 {
		member, _ := ref.Traversal[1].(hcl.TraverseAttr)
		return ref.Traversal.RootName() == "path" && member.Name == "cwd"
	}
	return callTo("abspath", node) != nil
}

// editor returns the edits to one node of an expression.
type editor func(hclsyntax.Node) []edit

func editExpressions(name string, source []byte, e editor) []byte {
	if isJSON(name) {
		return apply(source, e.inJSON(source))
	}
	file, diags := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	if diags.HasErrors() {
		return source
	}
	return apply(source, e.below(file.Body.(*hclsyntax.Body)))
}

func (e editor) below(root hclsyntax.Node) (edits []edit) {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		edits = append(edits, e(node)...)
		return nil
	})
	return edits
}

// inJSON edits each string of a JSON file, which Terraform reads as a template.
func (e editor) inJSON(source []byte) (edits []edit) {
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return edits
		}
		text, _ := token.(string)
		template, diags := hclsyntax.ParseTemplate([]byte(text), "", hcl.InitialPos)
		if inner := e.below(template); len(inner) > 0 && !diags.HasErrors() {
			encoded, _ := json.Marshal(string(apply([]byte(text), inner))) // a string always encodes
			edits = append(edits, edit{from + bytes.IndexByte(source[from:], '"'), int(decoder.InputOffset()), string(encoded)})
		}
	}
}
