package store

import (
	"cmp"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/limit"
	"github.com/tfstrata/tfstrata/internal/tf/value"
)

// DefaultWorkspace is the one that every backend has.
const DefaultWorkspace = "default"

// Config is a backend as Terraform would configure it.
type Config struct {
	// Type is the label of the backend block, or "cloud".
	Type      string
	Settings  Settings
	Workspace string
	// Guessed is set where no backend block stands behind the settings, as for a bare URL.
	Guessed bool
	// Dir is where relative paths start.
	Dir string
	// Env is that of the run, which need not be the process's. Inherited is what a child may have of it.
	Env       map[string]string
	Inherited []string
	Transport *http.Transport
}

// Settings are the arguments of a backend, as JSON values. One from NAME=VALUE is text, whatever its type.
type Settings map[string]any

// Text returns "" for what is not set.
func (s Settings) Text(name string) string {
	text, _ := value.Text(s[name])
	return text
}

// structure returns a collection, which a command line writes in HCL.
func (s Settings) structure(name string) any {
	text, isText := s[name].(string)
	if !isText {
		return s[name]
	}
	expression, diags := limit.ParseExpression([]byte(text), name, hcl.InitialPos)
	if diags.HasErrors() {
		return nil
	}
	constant, _ := limit.Constant(expression)
	structure, _ := config.ToJSON(constant)
	return structure
}

// Object returns a nested object, block or map, or nil.
func (s Settings) Object(name string) Settings {
	structure := s.structure(name)
	if blocks, _ := structure.([]any); len(blocks) == 1 {
		structure = blocks[0]
	}
	object, _ := structure.(map[string]any)
	return object
}

// Texts returns a list or a set.
func (s Settings) Texts(name string) (texts []string) {
	list, _ := s.structure(name).([]any)
	for _, element := range list {
		text, _ := value.Text(element)
		texts = append(texts, text)
	}
	return texts
}

// Only refuses a setting that is not among the names, since it may change which state is read.
func (s Settings) Only(names string) error {
	known := strings.Fields(names)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		switch {
		case s[name] == nil || slices.Contains(known, name):
		case settingName.MatchString(name):
			return NotReproducible("tfstrata does not know the backend setting %s", name)
		default: // it may be a secret that was given with no name
			return NotReproducible("a --backend-config names no setting")
		}
	}
	return nil
}

var settingName = regexp.MustCompile(`^[a-z][a-z\d]{0,15}(_[a-z\d]{1,15})*$`)

// Require refuses settings that lack any of the names.
func (s Settings) Require(names ...string) error {
	for _, name := range names {
		if s.Text(name) == "" {
			return NotReproducible("the backend has no %s", name)
		}
	}
	return nil
}

// Getenv returns the first of some variables that is set.
func (c Config) Getenv(variables ...string) string {
	for _, name := range variables {
		if c.Env[name] != "" {
			return c.Env[name]
		}
	}
	return ""
}

// Text returns a setting, or else the first of some variables that is set.
func (c Config) Text(name string, variables ...string) string {
	return cmp.Or(c.Settings.Text(name), c.Getenv(variables...))
}

// Bool is [Config.Text] for a flag.
func (c Config) Bool(name string, variables ...string) bool {
	on, _ := strconv.ParseBool(c.Text(name, variables...))
	return on
}

// Path returns the file that a setting's value names.
func (c Config) Path(name string) string {
	if rest, found := strings.CutPrefix(filepath.ToSlash(name), "~/"); found {
		return filepath.Join(c.Getenv("HOME", "USERPROFILE"), rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.Dir, name)
}

// ReadFile reads the file of a setting. Its error does not quote the path, which may be a secret given in its place.
func (c Config) ReadFile(setting, name string) ([]byte, error) {
	content, err := limit.ReadNamed(c.Path(name))
	if err != nil {
		return nil, &Error{Kind: Unsure, Cause: "the file of " + setting + " cannot be read", Fix: "Check its path and its permissions."}
	}
	return content, nil
}
