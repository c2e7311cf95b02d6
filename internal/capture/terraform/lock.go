package terraform

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfstrata/tfstrata/lockfile"
)

const lockFile = ".terraform.lock.hcl"

// lockedProvider is as much of a lock file's entry as caching needs.
type lockedProvider struct {
	Address, Version string
	// Hashes are sorted.
	Hashes []string
}

// providerLock is a lock file's entries, in order of address.
type providerLock []lockedProvider

// readLock returns nothing for a missing or malformed lock file. Terraform
// will report a malformed one.
func readLock(dir string) providerLock {
	text, err := os.ReadFile(filepath.Join(dir, lockFile))
	if err != nil {
		return nil
	}
	file, err := lockfile.Parse(lockFile, text)
	if err != nil {
		return nil
	}
	var lock providerLock
	for _, p := range file.Providers {
		// Both become parts of paths.
		if !filepath.IsLocal(p.Address) || !filepath.IsLocal(p.Version) {
			return nil
		}
		locked := lockedProvider{Address: p.Address, Version: p.Version}
		for _, hash := range p.Hashes {
			locked.Hashes = append(locked.Hashes, string(hash))
		}
		slices.Sort(locked.Hashes)
		lock = append(lock, locked)
	}
	return lock
}

func (l providerLock) equal(other providerLock) bool {
	return slices.EqualFunc(l, other, func(a, b lockedProvider) bool { return a.key() == b.key() })
}

func (l providerLock) find(address string) (lockedProvider, bool) {
	i := slices.IndexFunc(l, func(p lockedProvider) bool { return p.Address == address })
	if i < 0 {
		return lockedProvider{}, false
	}
	return l[i], true
}

// key identifies the entry in a cache.
func (p lockedProvider) key() string {
	return cacheKey(append([]string{p.Address, p.Version}, p.Hashes...)...)
}

func cacheKey(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// versionDir returns where a plugin folder keeps this version, by platform.
func (p lockedProvider) versionDir(plugins string) string {
	return filepath.Join(plugins, p.Address, p.Version)
}

// accepts reports whether dir holds a package that matches one of the entry's hashes.
func (p lockedProvider) accepts(dir string) bool {
	hash, err := lockfile.HashDir(dir)
	return err == nil && slices.Contains(p.Hashes, string(hash))
}

// writeHashes replaces the entry's hashes in the lock file of a shadow tree.
func (p lockedProvider) writeHashes(dir string) error {
	path := filepath.Join(dir, lockFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, diags := hclwrite.ParseConfig(content, path, hcl.InitialPos)
	if diags.HasErrors() {
		return diags
	}
	hashes := make([]cty.Value, len(p.Hashes))
	for i, hash := range p.Hashes {
		hashes[i] = cty.StringVal(hash)
	}
	if block := file.Body().FirstMatchingBlock("provider", []string{p.Address}); block != nil {
		block.Body().SetAttributeValue("hashes", cty.TupleVal(hashes))
	}
	return writeFile(path, file.Bytes())
}
