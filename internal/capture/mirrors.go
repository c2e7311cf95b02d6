package capture

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The CLI configuration is in a dialect that hcl/v2 does not parse.
var (
	configComment = regexp.MustCompile(`("(?:[^"\\\n]|\\.)*")|(?:#|//).*|(?s:/\*.*?\*/)`)
	mirrorBlock   = regexp.MustCompile(`\bfilesystem_mirror\b[^}]*?\bpath"?\s*[=:]\s*("(?:[^"\\\n]|\\.)*")`)
)

// configuredMirrors returns the filesystem mirrors that the CLI configuration
// of either binary names, or else those that they look in without being told.
func (g *gatherer) configuredMirrors(folder string) (mirrors []string) {
	for _, file := range g.cliConfigFiles(folder) {
		text, _ := os.ReadFile(file) // it is for Terraform to judge one
		for _, match := range mirrorBlock.FindAllSubmatch(configComment.ReplaceAll(text, []byte("$1")), -1) {
			if dir, err := strconv.Unquote(string(match[1])); err == nil {
				mirrors = append(mirrors, under(folder, dir))
			}
		}
	}
	if mirrors != nil {
		return mirrors
	}
	return slices.Concat([]string{filepath.Join(folder, "terraform.d", "plugins")},
		g.filesUnder("HOME", ".terraform.d/plugins", ".local/share/terraform/plugins"), g.filesUnder("APPDATA", "terraform.d/plugins"))
}

func (g *gatherer) cliConfigFiles(folder string) []string {
	if file := cmp.Or(g.getenv("TF_CLI_CONFIG_FILE"), g.getenv("TERRAFORM_CONFIG")); file != "" {
		return []string{under(folder, file)}
	}
	return slices.Concat(
		g.filesUnder("HOME", ".terraformrc", ".tofurc", ".terraform.d/*.tfrc*"),
		g.filesUnder("APPDATA", "terraform.rc", "tofu.rc", "terraform.d/*.tfrc*"),
		g.filesUnder("XDG_CONFIG_HOME", "opentofu/tofurc", "opentofu/*.tfrc"))
}

// filesUnder matches patterns in the folder that an environment variable names.
func (g *gatherer) filesUnder(variable string, patterns ...string) (files []string) {
	dir := g.getenv(variable)
	for _, pattern := range patterns {
		names, _ := fs.Glob(os.DirFS(dir), pattern) // none where the variable is unset
		for _, name := range names {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

func (g *gatherer) getenv(name string) string {
	for _, entry := range slices.Backward(g.Driver.Env) {
		if text, ok := strings.CutPrefix(entry, name+"="); ok {
			return text
		}
	}
	return ""
}
