package terraform

import (
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/capture/backend/store"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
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

// locating names the arguments that say where a state is.
var locating = strings.Fields(`path workspace_dir hostname organization token name prefix bucket key workspace_key_prefix
	storage_account_name container_name address schema_name secret_suffix namespace`)

// override applies those of some -backend-config arguments that say where a state is.
func (b backendSettings) override(items []string) error {
	given, err := readBackendConfig(items)
	// A workspaces block replaces the whole of the one in the code.
	if workspaces := given.Object("workspaces"); workspaces != nil {
		delete(b, "name")
		delete(b, "prefix")
		maps.Copy(given, workspaces)
	}
	for _, name := range locating {
		if given[name] == config.UnknownText {
			return &Error{Cause: fmt.Sprintf("%s in the backend configuration is not a constant", name), Fix: fixBackendConfig}
		} else if given[name] != nil {
			b[name] = given.Text(name)
		}
	}
	return err
}

const fixBackendConfig = "Give --backend-config either NAME=VALUE or a file of NAME = \"VALUE\" lines."

// readBackendConfig reads -backend-config arguments. What is no constant is [config.UnknownText].
func readBackendConfig(items []string) (store.Settings, error) {
	settings := store.Settings{}
	for _, item := range items {
		if name, text, ok := strings.Cut(item, "="); ok {
			settings[name] = text
			continue
		}
		file, diags := parseFile(item)
		if diags.HasErrors() {
			return nil, &Error{Cause: fmt.Sprintf("the backend configuration file %s is missing or malformed", item), Fix: fixBackendConfig}
		}
		maps.Copy(settings, settingsIn(file.Body))
	}
	return settings, nil
}

// settingsIn leaves it to init to refuse what does not belong in a backend.
func settingsIn(body hcl.Body) map[string]any {
	content, rest, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "workspaces"}}})
	attributes, _ := rest.JustAttributes()
	settings := map[string]any{}
	for name, attribute := range attributes {
		constant, diags := limit.Constant(attribute.Expr)
		setting, known := config.ToJSON(constant)
		if diags.HasErrors() || !known {
			setting = config.UnknownText
		}
		settings[name] = setting
	}
	for _, block := range content.Blocks {
		settings[block.Type] = settingsIn(block.Body)
	}
	return settings
}

// parseFile reads a file in HCL's native syntax or in JSON.
func parseFile(path string) (*hcl.File, hcl.Diagnostics) {
	source, err := limit.ReadNamed(path)
	if err != nil {
		return nil, hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "Failed to read file", Detail: err.Error()}}
	}
	return limit.ParseFile(source, path)
}
