package terraform

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	hclv1 "github.com/hashicorp/hcl"

	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/internal/tf/value"
	"github.com/tfstrata/tfstrata/state/addr"
)

// cliBlocks are blocks of the CLI configuration, which is written in HCL 1. That
// decodes to JSON values, in which each label of a block is one more level.
type cliBlocks []map[string]any

// cliConfig returns a block for every file that may configure either binary. It
// skips a malformed file, which the binary will report, and one that is past the limits.
func (e environment) cliConfig(stack string) (config cliBlocks) {
	files := e.defaultConfigFiles()
	if file := cmp.Or(e["TF_CLI_CONFIG_FILE"], e["TERRAFORM_CONFIG"]); file != "" {
		files = []string{under(stack, file)}
	}
	for _, file := range files {
		var body map[string]any
		if content, err := limit.ReadFile(file); err == nil && !limit.MayNestTooDeep(content) && hclv1.Unmarshal(content, &body) == nil {
			config = append(config, body)
		}
	}
	return config
}

// within returns the blocks that a path of types and labels leads to.
func (b cliBlocks) within(path ...string) cliBlocks {
	if len(path) == 0 {
		return b
	}
	var inner cliBlocks
	for _, block := range b {
		for name, member := range block {
			// Some labels are host names, which ignore case.
			if blocks, _ := member.([]map[string]any); strings.EqualFold(name, path[0]) {
				inner = append(inner, blocks...)
			}
		}
	}
	return inner.within(path[1:]...)
}

// texts returns the strings that the blocks give for an argument.
func (b cliBlocks) texts(name string) (texts []string) {
	for _, block := range b {
		value.Leaves(block[name], func(_ addr.Path, leaf any) {
			if text, ok := leaf.(string); ok {
				texts = append(texts, text)
			}
		})
	}
	return texts
}

// text returns the last string that the blocks give for an argument, or "".
func (b cliBlocks) text(name string) string {
	texts := append([]string{""}, b.texts(name)...)
	return texts[len(texts)-1]
}

// defaultConfigFiles returns the main files before those of the folders, whose
// credentials override theirs.
func (e environment) defaultConfigFiles() []string {
	return slices.Concat(
		e.find("HOME", ".terraformrc", ".tofurc", ".terraform.d/*.tfrc", ".terraform.d/*.tfrc.json"),
		e.find("APPDATA", "terraform.rc", "tofu.rc", "terraform.d/*.tfrc", "terraform.d/*.tfrc.json"),
		e.find("XDG_CONFIG_HOME", "opentofu/tofurc", "opentofu/*.tfrc", "opentofu/*.tfrc.json"),
	)
}

// find returns the files that match patterns in the folder that a variable names.
func (e environment) find(variable string, patterns ...string) (files []string) {
	for _, pattern := range patterns {
		for _, name := range glob(e[variable], pattern) {
			files = append(files, filepath.Join(e[variable], name))
		}
	}
	return files
}
