package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfstrata/tfstrata/internal/capture/terraform"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/lockfile"
)

// packageFolder is a folder of provider packages.
type packageFolder struct {
	dir    string
	origin evidence.Origin
}

// hashPackages recomputes the hashes of every copy of each locked provider. The
// stack's own data folder counts even where a private init took its place: an
// altered package is one reason for that.
func (g *Gatherer) hashPackages(ctx context.Context, folder string) {
	if !g.Needs.Verify || g.Lock == nil || ctx.Err() != nil && len(g.Errors) > 0 {
		return
	}
	packageFolders := []packageFolder{{terraform.InstalledProviders(folder, g.Driver.Env), evidence.Installed}}
	for _, dir := range g.Mirrors {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			g.Fail(fmt.Errorf("the mirror %s is not a folder: check --mirror", dir))
		}
	}
	for _, dir := range slices.Concat(g.Mirrors, terraform.Mirrors(folder, g.Driver.Env)) {
		packageFolders = append(packageFolders, packageFolder{dir, evidence.Mirror})
	}
	if g.session != nil {
		packageFolders = append(packageFolders, packageFolder{filepath.Join(g.session.DataDir(), "providers"), evidence.PrivateInit})
	}
	// Init links to a mirror or a cache where it can, and a package may be a gigabyte.
	var seen []fs.FileInfo
	for _, provider := range g.Lock.Providers {
		for _, s := range packageFolders {
			for _, found := range s.find(provider) {
				info, err := os.Stat(found.Path)
				if err != nil || slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
					continue
				}
				if ctx.Err() != nil {
					g.Fail(errors.New("the run was stopped before all provider packages were verified"))
					g.Disk.Packages = nil
					return
				}
				seen = append(seen, info)
				g.Disk.Packages = append(g.Disk.Packages, g.hashed(found, info.IsDir()))
			}
		}
	}
	g.Disk.Platform = runtime.GOOS + "_" + runtime.GOARCH
}

// find lists a provider's packages in both layouts: VERSION/PLATFORM/, and
// terraform-provider-TYPE_VERSION_PLATFORM.zip.
func (s packageFolder) find(provider lockfile.Provider) (packages []evidence.Package) {
	home := filepath.Join(s.dir, filepath.FromSlash(provider.Address))
	add := func(dir, prefix, suffix string) {
		entries, _ := os.ReadDir(dir) // what is not found is reported as not verified
		for _, entry := range entries {
			rest, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
			platform, hasSuffix := strings.CutSuffix(rest, suffix)
			// Beside a package there may be a PLATFORM.lock.
			if hasPrefix && hasSuffix && strings.Count(platform, "_") == 1 && !strings.Contains(platform, ".") {
				packages = append(packages, evidence.Package{
					Provider: provider.Address, Version: provider.Version, Platform: platform, Origin: s.origin, Path: filepath.Join(dir, entry.Name()),
				})
			}
		}
	}
	add(filepath.Join(home, provider.Version), "", "")
	add(home, "terraform-provider-"+path.Base(provider.Address)+"_"+provider.Version+"_", ".zip")
	return packages
}

func (g *Gatherer) hashed(p evidence.Package, unpacked bool) evidence.Package {
	var h1, zh lockfile.Hash
	var err error
	if unpacked {
		h1, err = lockfile.HashDir(p.Path)
	} else {
		h1, zh, err = lockfile.HashZip(p.Path)
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		g.Fail(fmt.Errorf("%w: check its permissions", err))
	} else {
		p.Damaged = err != nil
	}
	p.Hashes = strings.Fields(string(h1 + " " + zh))
	if p.Origin == evidence.PrivateInit {
		p.Path = ""
	} else {
		p.Path = g.displayPath(p.Path)
	}
	return p
}
