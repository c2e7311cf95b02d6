package terraform

import (
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"

	tfjson "github.com/hashicorp/terraform-json"
)

// cachedProvider matches the start of a file of the schema cache.
var cachedProvider = regexp.MustCompile(`"provider_schemas":\{"([^"]+)"`)

// CachedSchemas returns the schemas that earlier runs have left for some
// providers, in every version that there is, or nil. It serves where no lock file
// says which version is meant. A provider goes by its type, as an old state
// records no more.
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
		source := providerOf(file)
		if !wanted[path.Base(source)] {
			continue
		}
		var schema tfjson.ProviderSchema
		if all, ok := readSchemas(file); ok && json.Unmarshal(all.Providers[source], &schema) == nil {
			if found[source] != nil {
				source += " " + name
			}
			found[source] = &schema
		}
	}
	if len(found) == 0 {
		return nil
	}
	return &tfjson.ProviderSchemas{Schemas: found}
}

// providerOf reads just the start of a cached file, which may be tens of megabytes.
func providerOf(cached string) string {
	file, err := os.Open(cached)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 512)) // what cannot be read is not used
	if match := cachedProvider.FindSubmatch(start); match != nil {
		return string(match[1])
	}
	return ""
}
