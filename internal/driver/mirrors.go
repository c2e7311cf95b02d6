package driver

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
)

var (
	configComment = regexp.MustCompile(`("(?:[^"\\\n]|\\.)*")|(?:#|//).*|(?s:/\*.*?\*/)`)
	mirrorBlock   = regexp.MustCompile(`\bfilesystem_mirror\b[^}]*?\bpath"?\s*[=:]\s*("(?:[^"\\\n]|\\.)*")`)
)

// InstalledProviders returns the folder in which init puts a stack's providers.
func InstalledProviders(stack string, environ []string) string {
	return filepath.Join(under(stack, cmp.Or(newEnvironment(environ)["TF_DATA_DIR"], defaultData)), providersDir)
}

// Mirrors returns the filesystem mirrors that the CLI configuration of either
// binary names, or else those that they look in without being told.
func Mirrors(stack string, environ []string) (mirrors []string) {
	e := newEnvironment(environ)
	for _, match := range mirrorBlock.FindAllStringSubmatch(configComment.ReplaceAllString(e.cliConfig(stack), "$1"), -1) {
		if dir, err := strconv.Unquote(match[1]); err == nil {
			mirrors = append(mirrors, under(stack, dir))
		}
	}
	if mirrors != nil {
		return mirrors
	}
	mirrors = []string{filepath.Join(stack, "terraform.d", "plugins")}
	for _, implied := range [][2]string{{"HOME", ".terraform.d/plugins"}, {"HOME", ".local/share/terraform/plugins"}, {"APPDATA", "terraform.d/plugins"}} {
		if home := e[implied[0]]; home != "" {
			mirrors = append(mirrors, filepath.Join(home, implied[1]))
		}
	}
	return mirrors
}
