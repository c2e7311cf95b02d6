package fleet

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/internal/capture/estate"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
)

// Terraform also calls modules from files that are not a module's code: the run blocks of
// tests, and the component blocks of Stacks.

func isTestFile(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return strings.HasSuffix(name, ".tftest.hcl") || strings.HasSuffix(name, ".tofutest.hcl")
}

func isComponentFile(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return strings.HasSuffix(name, ".tfcomponent.hcl") || strings.HasSuffix(name, ".tfstack.hcl")
}

// noteOtherCalls notes the folders that a folder's tests and components name. It reports whether it has any of either.
func (d *discovery) noteOtherCalls(dir string, entries []fs.DirEntry) (tests, components bool) {
	for _, entry := range entries {
		var sources []string
		switch file := filepath.Join(dir, entry.Name()); {
		case !entry.Type().IsRegular():
		case isTestFile(file):
			tests, sources = true, sourcesIn(file, hcl.BlockHeaderSchema{Type: "run", LabelNames: []string{"name"}}, hcl.BlockHeaderSchema{Type: "module"})
			// A test's paths start from the module under test, which is this folder or its parent.
			if len(sources) > 0 && !holdsCode(dir) {
				for _, source := range sources {
					d.called[estate.RealPath(filepath.Join(dir, "..", source))] = true
				}
			}
		case isComponentFile(file):
			components, sources = true, sourcesIn(file, hcl.BlockHeaderSchema{Type: "component", LabelNames: []string{"name"}})
		}
		for _, source := range sources {
			d.called[estate.RealPath(filepath.Join(dir, source))] = true
		}
	}
	return tests, components
}

// sourcesIn returns the local sources of the blocks at a path. A file that does not parse has none.
func sourcesIn(name string, path ...hcl.BlockHeaderSchema) (sources []string) {
	source, _ := limit.ReadFile(name) // nor has one that cannot be read
	file, diags := limit.ParseFile(source, name)
	if diags.HasErrors() {
		return nil
	}
	bodies := []hcl.Body{file.Body}
	for _, header := range path {
		var inner []hcl.Body
		for _, body := range bodies {
			content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{header}})
			for _, block := range content.Blocks {
				inner = append(inner, block.Body)
			}
		}
		bodies = inner
	}
	for _, body := range bodies {
		content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "source"}}})
		if arg := content.Attributes["source"]; arg != nil {
			value, _ := limit.Constant(arg.Expr) // on an error it is unknown
			if value.Type() == cty.String && value.IsKnown() && !value.IsNull() && strings.HasPrefix(value.AsString(), ".") {
				sources = append(sources, value.AsString())
			}
		}
	}
	return sources
}
