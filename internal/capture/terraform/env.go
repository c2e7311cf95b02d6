package terraform

import (
	"cmp"
	"maps"
	"os"
	"slices"

	"github.com/tfstrata/tfstrata/internal/sys/childenv"
)

// environment is the user's environment, by name.
type environment map[string]string

func newEnvironment(pairs []string) environment { return childenv.ByName(pairs) }

// entries returns the environment in the form of os.Environ.
func (e environment) entries() (environ []string) {
	for name, value := range e {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// logSettings returns the names of Terraform's logging variables that are set.
func (e environment) logSettings() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e)), func(name string) bool {
		return e[name] == "" || !childenv.IsTerraformLog(name)
	})
}

// pluginCache returns the user's own plugin cache, or "".
func (e environment) pluginCache(stack string) string {
	dir := cmp.Or(e["TF_PLUGIN_CACHE_DIR"], os.Expand(e.cliConfig(stack).text("plugin_cache_dir"), func(name string) string { return e[name] }))
	if dir == "" {
		return ""
	}
	return under(stack, dir)
}

// overridesProviders reports whether a provider that runs may differ from the
// one in the lock file.
func (e environment) overridesProviders(stack string) bool {
	return e["TF_REATTACH_PROVIDERS"] != "" || len(e.cliConfig(stack).within("provider_installation", "dev_overrides")) > 0
}
