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

// backendSettings are the string arguments of a backend, together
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

// BackendConfig returns what completes the backend block of the code: the settings of
// -backend-config, or else those that the stack's own init recorded. It starts no process.
func (s *Session) BackendConfig() (given, recorded map[string]string, err error) {
	if len(s.args.backendConfig) > 0 {
		settings := backendSettings{}
		return settings, nil, settings.override(s.args.backendConfig)
	}
	if stub := readStub(s.stackData); stub.Type == s.opts.Backend.Type {
		recorded = stub.settings()
	}
	return nil, recorded, nil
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
		// The others.
		{Name: "bucket"}, {Name: "key"}, {Name: "workspace_key_prefix"}, {Name: "storage_account_name"}, {Name: "container_name"},
		{Name: "address"}, {Name: "schema_name"}, {Name: "secret_suffix"}, {Name: "namespace"},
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
