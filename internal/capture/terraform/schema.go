package terraform

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-exec/tfexec"
)

const schemasDir = "schemas"

// builtIn is the provider that is part of the binary, and so in no lock file.
var builtIn = lockedProvider{Address: "terraform.io/builtin/terraform"}

// Schema returns the scratch file with the output of providers schema -json. If
// every locked provider's schema is cached, it starts no process.
func (s *Session) Schema(ctx context.Context) (string, error) { return s.SchemaOf(ctx, nil) }

// SchemaOf is [Session.Schema] with no need of other types than those given, or for nil of all.
// A stack uses few of a large provider's, and to decode them all takes a second.
func (s *Session) SchemaOf(ctx context.Context, types map[string]bool) (path string, err error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	cache, usable := s.schemaCache()
	if usable && s.lockCoversProviders(cache.lock) {
		if all, ok := cache.load(types); ok {
			return s.save(func(file io.Writer) error { return json.NewEncoder(file).Encode(all) })
		}
	}
	err = s.prepared(ctx, func() (err error) {
		run := planRun{workdir: s.workdir}
		if err := s.onGivenState(&run); err != nil { // the command reads the state, which may be damaged
			return err
		}
		path, err = s.askSchema(ctx, run.workdir, run.env, s.earlyVars())
		return err
	})
	if err != nil {
		return "", err
	}
	if usable {
		cache.store(path, readLock(s.workdir.path))
		s.cacheBuiltIn(ctx, cache)
	}
	return path, nil
}

func (s *Session) askSchema(ctx context.Context, wd *workdir, env environment, flags []string) (string, error) {
	defer s.step("Reading provider schemas")()
	return s.capture(ctx, wd, command{name: "providers schema", flags: flags, env: env, call: func(tf *tfexec.Terraform) error {
		_, err := tf.ProvidersSchema(ctx)
		return err
	}})
}

// lockCoversProviders reports false once an init has shown that the stack needs
// providers or versions other than the locked ones.
func (s *Session) lockCoversProviders(lock providerLock) bool {
	if s.workdir == nil {
		return true
	}
	for _, used := range readLock(s.workdir.path) {
		if locked, ok := lock.find(used.Address); !ok || locked.Version != used.Version {
			return false
		}
	}
	return true
}

// cacheBuiltIn caches the schema of the built-in provider, once for each binary.
// No lock file shows whether a stack uses that provider, so the cache must always
// have it. The command runs in a folder of its own, where no plugin starts.
func (s *Session) cacheBuiltIn(ctx context.Context, cache schemaCache) {
	if exists(cache.path(builtIn)) {
		return
	}
	dir, err := s.newFolder("builtin-")
	if err != nil || writeFile(filepath.Join(dir, "main.tf"), []byte(`data "terraform_remote_state" "any" {}`)) != nil {
		return
	}
	if path, err := s.askSchema(ctx, &workdir{path: dir, data: dir}, nil, nil); err == nil {
		cache.store(path, nil)
	}
}

// schemaCache keeps one file for each provider, so that stacks share them.
type schemaCache struct {
	dir    string
	binary string // what a schema shows depends on the binary that printed it
	lock   providerLock
}

func (s *Session) schemaCache() (schemaCache, bool) {
	lock := readLock(s.dir)
	if len(lock) == 0 || s.cacheDir() == "" || s.env.overridesProviders(s.dir) {
		return schemaCache{}, false
	}
	path, err := s.findBinary()
	if err != nil {
		return schemaCache{}, false
	}
	info, err := os.Stat(path)
	if err != nil {
		return schemaCache{}, false
	}
	binary := fmt.Sprintf("%s %d %d", path, info.Size(), info.ModTime().UnixNano())
	return schemaCache{dir: filepath.Join(s.cacheDir(), schemasDir), binary: binary, lock: lock}, true
}

func (c schemaCache) path(p lockedProvider) string {
	return filepath.Join(c.dir, cacheKey(c.binary, p.key())+".json")
}

func (c schemaCache) providers() providerLock { return append(providerLock{builtIn}, c.lock...) }

// load joins the cached schemas, if all of them are there and sound.
func (c schemaCache) load(types map[string]bool) (schemas, bool) {
	all := schemas{Providers: map[string]json.RawMessage{}}
	for _, p := range c.providers() {
		one, err := readSchemas(c.path(p), types)
		if err != nil || one.Providers[p.Address] == nil {
			return schemas{}, false
		}
		all.FormatVersion = one.FormatVersion
		maps.Copy(all.Providers, one.Providers)
	}
	return all, true
}

// store caches the schemas in a file that came from the providers in used.
func (c schemaCache) store(path string, used providerLock) {
	all, _ := readSchemas(path, nil) // a file that cannot be read has no providers
	for _, p := range c.providers() {
		ran, _ := used.find(p.Address)
		if all.Providers[p.Address] == nil || ran.Version != p.Version {
			continue
		}
		one := schemas{all.FormatVersion, map[string]json.RawMessage{p.Address: all.Providers[p.Address]}}
		storeInCache(c.path(p), func(temp string) error { return writeJSON(temp, one) })
	}
}
