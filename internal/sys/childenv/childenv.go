// Package childenv decides what a child process inherits of the user's
// environment. Every program that tfstrata starts gets its environment here.
//
// Providers, backends and git take credentials from variables of any name, so
// all pass but those that point at something of the user's that a child writes.
package childenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// The secrets that no child needs.
const (
	// Webhook holds the URL for alerts.
	Webhook = "TFSTRATA_WEBHOOK"
	// PublishToken writes issues and comments. The forges' own variables pass, as their providers read them.
	PublishToken = "TFSTRATA_PUBLISH_TOKEN"
)

var (
	// repository is what git tells a hook or an alias about the user's repository.
	// With it, the clone of a module checks out into the user's index.
	repository = anyOf(`GIT_(DIR|COMMON_DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|PREFIX|INTERNAL_SUPER_PREFIX|NAMESPACE|CONFIG)`,
		`GIT_(OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|SHALLOW_FILE|GRAFT_FILE)`)
	// terraformLog makes Terraform or a provider log requests and state in plain text.
	terraformLog = anyOf(`TF_LOG.*`, `TF_(TEMP|ACC)_LOG_PATH`)
	// trace makes another program write what it does, credentials included.
	trace = anyOf(`GIT_TRACE.*`, `GIT_CURL_VERBOSE`, `GIT_REDIRECT_STD(IN|OUT|ERR)`, `GCM_TRACE.*`, `SSLKEYLOGFILE`, `TOFU_CPU_PROFILE`, `GOCOVERDIR`)
	// setBySession is replaced by a private value in every run of Terraform.
	setBySession = anyOf(`TF_CLI_ARGS.*`, `TF_DATA_DIR`, `TF_PLUGIN_CACHE_DIR`)

	// outputFile is how a CI job takes results from a step, or where a provider or
	// its SDK logs. A writer that misses it may fail, or write to standard output.
	outputFile = anyOf(`(GITHUB|GITEA|FORGEJO)_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)`, `GITLAB_ENV`, `BUILDKITE_ENV(_JSON)?_FILE`,
		`DRONE_(OUTPUT|CARD_PATH)`, `HARNESS_OUTPUT_SECRET_FILE`, `BITBUCKET_PIPELINES_VARIABLES_PATH`, `ENVMAN_ENVSTORE_PATH`, `(CM|ENV0)_ENV`,
		`.*_(LOG|LOGGING|TRACE)_?(FILE|PATH)`)
	outputFolder = anyOf(`.*_(LOG|DEBUG|TRACE)_DIR`, `.*_DEBUG_PATH`)
)

func anyOf(names ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(names, "|") + `)$`)
}

// IsTerraformLog reports whether a variable turns on Terraform's log. A user who
// has set one expects a log, and should be told that there is none.
func IsTerraformLog(name string) bool { return terraformLog.MatchString(name) }

// ByName indexes entries in the form of os.Environ. The last of a name wins.
func ByName(environ []string) map[string]string {
	env := map[string]string{}
	for _, entry := range environ {
		name, value, ok := strings.Cut(entry, "=")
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

// Inherited returns the entries of environ, in the form of os.Environ, that are
// safe to pass on.
func Inherited(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		return nameOf(entry) == Webhook || nameOf(entry) == PublishToken || matches(entry, repository, terraformLog, trace, setBySession, outputFile, outputFolder)
	})
}

// StandIns returns an entry for each file or folder of output that [Inherited]
// leaves out, pointing at an empty one that it makes in the private folder dir.
func StandIns(environ []string, dir string) ([]string, error) {
	var entries []string
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case value == "" || matches(entry, terraformLog, trace):
		case matches(entry, outputFolder):
			entries = append(entries, name+"="+dir)
		case matches(entry, outputFile):
			file, err := os.CreateTemp(dir, "output-")
			if err != nil {
				return nil, err
			}
			entries = append(entries, name+"="+file.Name())
			if err := file.Close(); err != nil {
				return nil, err
			}
		}
	}
	return entries, nil
}

// matches never takes an input variable for one of the kinds, whatever its name.
func matches(entry string, kinds ...*regexp.Regexp) bool {
	name := nameOf(entry)
	return !strings.HasPrefix(name, "TF_VAR_") && slices.ContainsFunc(kinds, func(kind *regexp.Regexp) bool { return kind.MatchString(name) })
}

// nameOf ignores case, as Windows does.
func nameOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return strings.ToUpper(name)
}

// LookPath is [exec.LookPath] on a given value of PATH. It skips relative
// entries, through which the code under review could supply the program.
func LookPath(pathList, name string) (string, bool) {
	for _, dir := range filepath.SplitList(pathList) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path, true
		}
	}
	return "", false
}

// Get returns the value of one variable, as [ByName] has it.
func Get(environ []string, name string) string { return ByName(environ)[name] }
