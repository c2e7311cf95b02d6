package terraform

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclparse"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// backendSettings are the string arguments of a local or remote backend, together
// with those of its workspaces block.
type backendSettings map[string]string

// settings returns what init recorded. It leaves out arguments that are null.
func (b backendStub) settings() backendSettings {
	settings := backendSettings{}
	value.Leaves(b.Config, func(path addr.Path, leaf any) {
		settings[value.LastName(path)], _ = leaf.(string)
	})
	return settings
}

// override applies -backend-config arguments.
func (b backendSettings) override(items []string) error {
	for _, item := range items {
		if name, text, ok := strings.Cut(item, "="); ok {
			b[name] = text
			continue
		}
		file, diags := parseFile(item)
		if !diags.HasErrors() {
			diags = b.read(file.Body)
		}
		if diags.HasErrors() {
			return &Error{
				Cause: fmt.Sprintf("the backend configuration file %s is missing or malformed", item),
				Fix:   "Give --backend-config either NAME=VALUE or a file of NAME = \"VALUE\" lines.",
			}
		}
	}
	return nil
}

// settingsSchema has the arguments that say where a state is. Init checks the others.
var settingsSchema = &hcl.BodySchema{
	Attributes: []hcl.AttributeSchema{
		{Name: "path"}, {Name: "workspace_dir"}, // local
		{Name: "hostname"}, {Name: "organization"}, {Name: "token"}, // remote
		{Name: "name"}, {Name: "prefix"}, // in the workspaces block
	},
	Blocks: []hcl.BlockHeaderSchema{{Type: "workspaces"}},
}

func (b backendSettings) read(body hcl.Body) hcl.Diagnostics {
	content, _, diags := body.PartialContent(settingsSchema)
	for name, attribute := range content.Attributes {
		constant, more := attribute.Expr.Value(nil)
		diags = diags.Extend(more)
		if text, err := convert.Convert(constant, cty.String); err == nil && text.IsKnown() && !text.IsNull() {
			b[name] = text.AsString()
		}
	}
	// A workspaces block replaces the whole of the one in the code.
	for _, block := range content.Blocks {
		delete(b, "name")
		delete(b, "prefix")
		diags = diags.Extend(b.read(block.Body))
	}
	return diags
}

// parseFile reads a file in HCL's native syntax or in JSON.
func parseFile(path string) (*hcl.File, hcl.Diagnostics) {
	if strings.HasSuffix(path, ".json") {
		return hclparse.NewParser().ParseJSONFile(path)
	}
	return hclparse.NewParser().ParseHCLFile(path)
}
