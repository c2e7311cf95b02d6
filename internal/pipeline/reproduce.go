package pipeline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/capture"
	"github.com/tfstrata/tfstrata/internal/publish/marker"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/internal/sys/shell"
)

// reproduce returns the command that checks one stack as this run did, from the root of the repository.
// A setting's value may be a secret, and a file outside the repository is the job's own, so it names neither.
func (p Publication) reproduce(root, command string, s *report.Stack) string {
	words := []string{"tfstrata", command, s.Name}
	if strings.HasPrefix(s.Name, "-") && s.Name != "-" {
		words[2] = "./" + s.Name
	}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words = append(words, flag, value)
			}
		}
	}
	addFiles := func(flag string, names ...string) {
		for _, name := range slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" }) {
			add(flag, publicName(root, name))
		}
	}
	request, needs := p.Request, p.Request.Needs
	if s.Workspace != "default" {
		add("--workspace", s.Workspace)
	}
	add("--base", needs.Base)
	add("--plans", string(needs.Plans))
	addFiles("--state", request.Files.State)
	addFiles("--plan", request.Files.Plans...)
	addFiles("--schema", request.Files.Schema)
	addFiles("--lock-file", request.Files.Lock)
	addFiles("--var-file", request.Driver.VarFiles...)
	addFiles("--backend-config", request.Driver.BackendConfig...)
	addFiles("--var", request.Driver.Vars...)
	for _, flag := range []struct {
		name string
		set  bool
	}{
		{"--offline", request.Offline}, {"--code-only", p.Question.CodeOnly}, {"--deep", needs.Deep},
		{"--strict", p.Question.Asks(pass.Strict)}, {"--verify", command == "lock" && p.Question.Asks(pass.Packages)},
	} {
		if flag.set {
			words = append(words, flag.name)
		}
	}
	return shell.Join(words...)
}

// publicName returns a file's path in the repository, or a placeholder for it or for the value of a NAME=VALUE.
func publicName(root, name string) string {
	if capture.IsURL(name) {
		return "URL"
	}
	if setting, _, isPair := strings.Cut(name, "="); isPair {
		return setting + "=VALUE"
	}
	if path := fromRoot(root, name); filepath.IsLocal(path) {
		return path
	}
	return "FILE"
}

// locating holds the settings by which the backends find a state. The others, such as a password, may change from run to run.
var locating = []string{"address", "bucket", "container_name", "key", "path", "prefix", "schema_name", "secret_suffix", "storage_account_name"}

// backendKey names the state that --backend-config chooses, as one folder is then another stack in each job. It is "" without that flag.
func (p Publication) backendKey(root string) string {
	var files, settings []string
	for _, item := range p.Request.Driver.BackendConfig {
		setting, _, isPair := strings.Cut(item, "=")
		if name := publicName(root, item); !isPair && name != "FILE" {
			files = append(files, name)
		} else if slices.Contains(locating, setting) {
			settings = append(settings, item)
		}
	}
	if len(settings) > 0 {
		files = append(files, "backend "+marker.Digest(6, slices.Sorted(slices.Values(settings))...))
	}
	return strings.Join(slices.Sorted(slices.Values(files)), ", ")
}
