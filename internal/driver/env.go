package driver

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// environment is the user's environment, by name.
type environment map[string]string

func newEnvironment(pairs []string) environment {
	env := environment{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			continue
		}
		// Windows ignores the case of names, but Terraform keeps that of variables.
		if runtime.GOOS == "windows" && !strings.HasPrefix(name, "TF_") {
			name = strings.ToUpper(name)
		}
		env[name] = value
	}
	return env
}

// logsSecrets reports whether a variable makes Terraform or a provider write a
// log. Logs hold requests and state in plain text.
func logsSecrets(name string) bool {
	return strings.HasPrefix(name, "TF_LOG") || name == "TF_TEMP_LOG_PATH" || name == "TF_ACC_LOG_PATH"
}

// inherited returns the part of the environment that is safe to pass on.
func (e environment) inherited() environment {
	env := maps.Clone(e)
	maps.DeleteFunc(env, func(name, _ string) bool {
		return logsSecrets(name) || strings.HasPrefix(name, cliArgs)
	})
	return env
}

// logSettings returns the names of the logging variables that are set.
func (e environment) logSettings() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e)), func(name string) bool {
		return e[name] == "" || !logsSecrets(name)
	})
}

// cliConfig returns the text of every file that may configure either binary.
func (e environment) cliConfig(stack string) string {
	files := e.defaultConfigFiles()
	if file := cmp.Or(e["TF_CLI_CONFIG_FILE"], e["TERRAFORM_CONFIG"]); file != "" {
		files = []string{under(stack, file)}
	}
	var text strings.Builder
	for _, file := range files {
		content, _ := os.ReadFile(file) // most of them do not exist
		text.Write(content)
		text.WriteByte('\n')
	}
	return text.String()
}

func (e environment) defaultConfigFiles() []string {
	var files []string
	for variable, patterns := range map[string][]string{
		"HOME":            {".terraformrc", ".tofurc", ".terraform.d/*.tfrc", ".terraform.d/*.tfrc.json"},
		"APPDATA":         {"terraform.rc", "tofu.rc", "terraform.d/*.tfrc", "terraform.d/*.tfrc.json"},
		"XDG_CONFIG_HOME": {"opentofu/tofurc", "opentofu/*.tfrc"},
	} {
		for _, pattern := range patterns {
			for _, name := range glob(e[variable], pattern) {
				files = append(files, filepath.Join(e[variable], name))
			}
		}
	}
	slices.Sort(files)
	return files
}

// The CLI configuration is in a dialect that hcl/v2 does not parse.
var (
	pluginCacheSetting = regexp.MustCompile(`(?m)^[^#/\n]*\bplugin_cache_dir"?\s*[=:]\s*"([^"]+)"`)
	devOverridesBlock  = regexp.MustCompile(`(?m)^[^#/\n]*\bdev_overrides\b`)
)

// pluginCache returns the user's own plugin cache, or "".
func (e environment) pluginCache(stack string) string {
	if dir := e["TF_PLUGIN_CACHE_DIR"]; dir != "" {
		return under(stack, dir)
	}
	if match := pluginCacheSetting.FindStringSubmatch(e.cliConfig(stack)); match != nil {
		return under(stack, os.Expand(match[1], func(name string) string { return e[name] }))
	}
	return ""
}

// overridesProviders reports whether a provider that runs may differ from the
// one in the lock file.
func (e environment) overridesProviders(stack string) bool {
	return e["TF_REATTACH_PROVIDERS"] != "" || devOverridesBlock.MatchString(e.cliConfig(stack))
}
