package config

import (
	"encoding/json"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

const (
	modulesDir   = defaultDataDir + "/modules"
	manifestFile = modulesDir + "/modules.json"
)

// manifest is the list of modules that `terraform init` installed.
type manifest struct{ Modules []installed }

type installed struct {
	Key     string // the names of the calls, joined by dots
	Source  string
	Version string `json:",omitempty"`
	Dir     string
}

// parseManifest indexes a manifest by key. An unreadable one lists nothing.
func parseManifest(source []byte) map[string]installed {
	var list manifest
	if json.Unmarshal(source, &list) != nil {
		return nil
	}
	byKey := make(map[string]installed, len(list.Modules))
	for _, entry := range list.Modules {
		entry.Dir = path.Clean(entry.Dir)
		byKey[entry.Key] = entry
	}
	return byKey
}

// rewriteManifest passes each folder in a manifest through rewrite.
func rewriteManifest(source []byte, rewrite func(dir string) string) []byte {
	var list manifest
	if json.Unmarshal(source, &list) != nil {
		return source
	}
	for i, entry := range list.Modules {
		list.Modules[i].Dir = rewrite(strings.ReplaceAll(entry.Dir, `\`, "/"))
	}
	rewritten, _ := json.Marshal(list) // strings always encode
	return rewritten
}

// satisfies reports whether what was installed is what the call asks for now.
// A source that could not be computed is taken on trust.
func (i installed) satisfies(call *Call) bool {
	if !call.computedSource && canonicalSource(i.Source) != canonicalSource(call.source) {
		return false
	}
	if call.version == "" {
		return true
	}
	have, err := version.NewVersion(i.Version)
	if err != nil {
		return false
	}
	want, err := version.NewConstraint(call.version)
	return err == nil && want.Check(have)
}

var (
	sourcePrefix = regexp.MustCompile(`^(\w+::)?(\w+://)?(git@)?`)
	gitSuffix    = regexp.MustCompile(`\.git(/|$)`)
	bucketHost   = regexp.MustCompile(`^([^./]+)\.(s3[^/]*\.amazonaws\.com)/`)
)

// canonicalSource reduces a module source to what its shorthand and the long
// form in the manifest have in common, such as github.com/a/b for
// git::https://github.com/a/b.git.
func canonicalSource(source string) string {
	location, query, _ := strings.Cut(source, "?")
	if values, err := url.ParseQuery(query); err == nil {
		query = values.Encode()
	}
	location = sourcePrefix.ReplaceAllString(location, "")
	location = bucketHost.ReplaceAllString(location, "$2/$1/")
	location = gitSuffix.ReplaceAllString(location, "/")
	location = strings.NewReplacer(":", "/", `\`, "/").Replace(location)
	return withoutDefaultHost(path.Clean(location)) + "?" + query
}

func isLocalSource(source string) bool {
	source = strings.ReplaceAll(source, `\`, "/")
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../")
}

// computeSource evaluates a source and a version that variables or locals give.
func (t *Tree) computeSource(call *Call, in Inputs) {
	wanted := call.block.expr("version")
	if !call.computedSource && (wanted == nil || call.version != "") {
		return
	}
	s := t.Evaluator(in).anyScope(call.parent.Address)
	text := func(expr hcl.Expression) (cty.Value, bool) {
		return knownAs(recovering(func() result { return s.eval(expr, nil) }).value, cty.String)
	}
	if source, known := text(call.block.expr("source")); known {
		call.source, call.computedSource = source.AsString(), false
	}
	if constraint, known := text(wanted); known {
		call.version = constraint.AsString()
	}
}
