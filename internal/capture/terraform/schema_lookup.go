package terraform

import (
	"path"
	"path/filepath"
	"regexp"

	tfjson "github.com/hashicorp/terraform-json"
)

// cachedProvider matches the start of a file of the schema cache.
var cachedProvider = regexp.MustCompile(`"provider_schemas":\{"([^"]+)"`)

// CachedSchemas returns the schemas that earlier runs have left for some
// providers, in every version that there is, or nil. It serves where no lock file
// says which version is meant. Providers are matched by type, because an old
// state records no source address.
func CachedSchemas(cacheDir string, providers map[string]bool) *tfjson.ProviderSchemas {
	if cacheDir == "" {
		return nil
	}
	wanted := map[string]bool{}
	for source := range providers {
		wanted[path.Base(source)] = true
	}
	found := map[string]*tfjson.ProviderSchema{}
	for _, name := range glob(cacheDir, schemasDir+"/*.json") {
		file := filepath.Join(cacheDir, name)
		// A file may be tens of megabytes, so its start decides whether to read it.
		match := cachedProvider.FindSubmatch(readHead(file, 512))
		if match == nil || !wanted[path.Base(string(match[1]))] {
			continue
		}
		// The library's own document type would insist on a format version that it knows.
		cached, _ := readJSON[struct {
			Providers map[string]*tfjson.ProviderSchema `json:"provider_schemas"`
		}](file)
		for source, schema := range cached.Providers {
			if found[source] != nil {
				source += " " + name
			}
			found[source] = schema
		}
	}
	if len(found) == 0 {
		return nil
	}
	return &tfjson.ProviderSchemas{Schemas: found}
}
