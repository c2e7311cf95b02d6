// Package noignore rewrites code for a plan that shows what ignore_changes hides.
// The plan is made in a scratch folder, on a plain local copy of the state.
//
// Edits are made in place and keep every line where it is, so that Terraform's
// errors still point into the user's files. Code that does not parse is left
// for Terraform to explain.
package noignore

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// cuts says what to take out of one kind of block.
type cuts struct {
	labels int
	// whole is set where the block itself goes.
	whole     bool
	arguments []string
	blocks    map[string]cuts
}

// Key providers and methods stay, as terraform_remote_state may need them.
var encryptionCuts = cuts{blocks: map[string]cuts{"state": {whole: true}, "plan": {whole: true}}}

var backendCuts = cuts{blocks: map[string]cuts{
	"backend":    {labels: 1, whole: true},
	"cloud":      {whole: true},
	"encryption": encryptionCuts,
}}

var fileCuts = cuts{blocks: map[string]cuts{
	"resource": {labels: 2, blocks: map[string]cuts{
		"lifecycle": {arguments: []string{"ignore_changes", "prevent_destroy"}},
	}},
	"terraform": backendCuts,
}}

// Backend returns a file without the backend and the encryption of state and plans.
func Backend(name string, source []byte) []byte {
	return cut(source, isJSON(name), cuts{blocks: map[string]cuts{"terraform": backendCuts}})
}

// Unprotected returns a file without prevent_destroy.
func Unprotected(name string, source []byte) []byte {
	return cut(source, isJSON(name), cuts{blocks: map[string]cuts{
		"resource": {labels: 2, blocks: map[string]cuts{"lifecycle": {arguments: []string{"prevent_destroy"}}}},
	}})
}

// File returns a file without ignore_changes, prevent_destroy, the backend and
// the encryption of state and plans.
func File(name string, source []byte) []byte {
	return cut(source, isJSON(name), fileCuts)
}

// Encryption does what [File] does to the value of TF_ENCRYPTION.
func Encryption(text string) string {
	return string(cut([]byte(text), strings.HasPrefix(strings.TrimSpace(text), "{"), encryptionCuts))
}

func isJSON(name string) bool { return strings.HasSuffix(name, ".json") }

func cut(source []byte, inJSON bool, what cuts) []byte {
	source = limit.WithoutBOM(source)
	var edits []edit
	if inJSON {
		if file, diags := hcljson.Parse(source, ""); !diags.HasErrors() {
			for _, span := range what.find(file.Body) {
				// In Terraform's JSON syntax, a property of this name is a comment.
				edits = append(edits, edit{span.Start.Byte, span.End.Byte, `"//"`})
			}
		}
	} else if file, diags := hclsyntax.ParseConfig(source, "", hcl.InitialPos); !diags.HasErrors() {
		for _, span := range what.find(file.Body) {
			edits = append(edits, edit{span.Start.Byte, span.End.Byte, strings.Repeat("\n", span.End.Line-span.Start.Line)})
		}
	}
	// Several blocks may share one name in JSON.
	return apply(source, slices.Compact(edits))
}

// find returns where the unwanted parts of a body are: in JSON only their names.
func (c cuts) find(body hcl.Body) []hcl.Range {
	schema := &hcl.BodySchema{}
	for _, name := range c.arguments {
		schema.Attributes = append(schema.Attributes, hcl.AttributeSchema{Name: name})
	}
	for kind, inner := range c.blocks {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: kind, LabelNames: make([]string, inner.labels)})
	}
	content, _, _ := body.PartialContent(schema)
	syntax, native := body.(*hclsyntax.Body)
	var spans []hcl.Range
	for _, argument := range content.Attributes {
		if native {
			spans = append(spans, argument.Range)
		} else {
			spans = append(spans, argument.NameRange)
		}
	}
	for _, block := range content.Blocks {
		switch inner := c.blocks[block.Type]; {
		case !inner.whole:
			spans = append(spans, inner.find(block.Body)...)
		case native:
			at := slices.IndexFunc(syntax.Blocks, func(b *hclsyntax.Block) bool { return b.TypeRange == block.TypeRange })
			spans = append(spans, syntax.Blocks[at].Range())
		default:
			spans = append(spans, block.TypeRange)
		}
	}
	return spans
}

// edit replaces the bytes from start up to end.
type edit struct {
	start, end int
	text       string
}

// apply makes edits that do not overlap.
func apply(source []byte, edits []edit) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })
	var out []byte
	done := 0
	for _, e := range edits {
		out = append(append(out, source[done:e.start]...), e.text...)
		done = e.end
	}
	return append(out, source[done:]...)
}
