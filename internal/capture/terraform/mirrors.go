package terraform

import (
	"cmp"
	"path/filepath"
)

// InstalledProviders returns the folder in which init puts a stack's providers.
func InstalledProviders(stack string, environ []string) string {
	return filepath.Join(under(stack, cmp.Or(newEnvironment(environ)["TF_DATA_DIR"], defaultData)), providersDir)
}

// Mirrors returns the filesystem mirrors that the CLI configuration of either
// binary names, or else those that they look in without being told.
func Mirrors(stack string, environ []string) (mirrors []string) {
	e := newEnvironment(environ)
	for _, dir := range e.cliConfig(stack).within("provider_installation", "filesystem_mirror").texts("path") {
		mirrors = append(mirrors, under(stack, dir))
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

// pluginDirs returns the -plugin-dir for a private init: those that were given,
// or else those that the stack's own init was given.
func (s *Session) pluginDirs() (dirs []string) {
	if s.args.pluginDirs != nil {
		return s.args.pluginDirs
	}
	recorded, _ := readJSON[[]string](filepath.Join(s.stackData, "plugin_path")) // absent unless init had some
	for _, dir := range recorded {
		dirs = append(dirs, under(s.dir, dir))
	}
	return dirs
}
