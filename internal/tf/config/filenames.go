package config

import (
	"path"
	"slices"
	"strings"
)

// IsCode reports whether Terraform or OpenTofu reads a file of this name as code.
// Editor backups such as main.tf~ fail the test of the extension.
func IsCode(name string) bool {
	return (language(name) == ".tf" || language(name) == ".tofu") && !strings.HasPrefix(name, ".")
}

// IsDownloaded reports whether a path, spelled as in [Pos], lies in the data folder.
func IsDownloaded(name string) bool { return strings.HasPrefix(name, defaultDataDir+"/") }

// codeFiles picks the files that Terraform or OpenTofu reads, override files last.
// For OpenTofu a .tofu file shadows the .tf file of the same name and syntax.
func codeFiles(names []string, tofu bool) []string {
	tofu = tofu || !slices.ContainsFunc(names, func(name string) bool { return IsCode(name) && language(name) == ".tf" })
	files := slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool {
		if language(name) == ".tofu" {
			return !IsCode(name) || !tofu
		}
		syntax := strings.TrimPrefix(name, stem(name)+".tf") // "" or ".json"
		return !IsCode(name) || tofu && slices.Contains(names, stem(name)+".tofu"+syntax)
	})
	primary := slices.DeleteFunc(slices.Clone(files), isOverride)
	return append(primary, slices.DeleteFunc(files, func(name string) bool { return !isOverride(name) })...)
}

// language is a file's extension, such as ".tf", whether or not ".json" follows it.
func language(name string) string { return path.Ext(strings.TrimSuffix(name, ".json")) }

func stem(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".json"), language(name))
}

func isOverride(name string) bool {
	return stem(name) == "override" || strings.HasSuffix(stem(name), "_override")
}

// autoVarFiles picks the files that Terraform loads automatically, in its order.
func autoVarFiles(names []string) []string {
	var fixed, auto []string
	for _, name := range slices.Sorted(slices.Values(names)) {
		if base := strings.TrimSuffix(name, ".json"); base == "terraform.tfvars" {
			fixed = append(fixed, name)
		} else if strings.HasSuffix(base, ".auto.tfvars") {
			auto = append(auto, name)
		}
	}
	return append(fixed, auto...)
}

// IsAutoVarFile reports whether Terraform loads a file automatically. The path starts from the root module.
func IsAutoVarFile(name string) bool {
	return !strings.Contains(name, "/") && len(autoVarFiles([]string{name})) > 0
}
