package terraform

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// packagePattern matches host/namespace/name/version/platform.
	packagePattern = "*/*/*/*/*_*"
	lockPoll       = 50 * time.Millisecond
)

// pluginSupply gives one init the providers that are already on this machine.
//
// Terraform unpacks into a plugin cache in place, so a concurrent or killed init
// corrupts it. Each init therefore gets a private cache of links, and what it
// downloads enters the shared one by a rename and is never written again. The
// user's own cache is only read.
type pluginSupply struct {
	env      environment // what makes init use the supply
	cacheDir string      // "" if nothing is kept
	staging  string      // the private cache
	platform string
	lock     providerLock // as the stack has it
	turn     *flock.Flock // held while downloading
}

func (s *Session) supplyPlugins(ctx context.Context, wd *workdir, upgrade bool) (*pluginSupply, error) {
	staging, err := s.newFolder("plugins-")
	if err != nil {
		return nil, err
	}
	p := &pluginSupply{platform: s.tool.platform, lock: readLock(s.dir), cacheDir: s.cacheDir(), staging: staging}
	p.env = environment{
		"TF_PLUGIN_CACHE_DIR": p.staging,
		// Otherwise a provider with no lock entry is downloaded every time. An
		// entry that exists is still enforced, and the lock file is a copy.
		"TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE": "1",
	}
	installed := []string{filepath.Join(s.stackData, providersDir)}
	if own := s.env.pluginCache(s.dir); own != "" {
		installed = append(installed, own)
	}
	complete := p.linkLocked(wd.path, installed)
	if upgrade || !complete {
		if err := p.awaitTurn(ctx); err != nil {
			return nil, err
		}
		// The session that was waited for may have fetched the rest.
		complete = p.linkLocked(wd.path, installed)
		if complete && !upgrade {
			p.release()
		}
	}
	p.linkUnlocked()
	return p, nil
}

// cacheDir returns the absolute cache folder, or "" if there is none to use.
func (s *Session) cacheDir() string {
	if s.opts.CacheDir == "" || os.MkdirAll(s.opts.CacheDir, 0o700) != nil {
		return ""
	}
	return absolute(s.opts.CacheDir)
}

func (p *pluginSupply) shared() string { return filepath.Join(p.cacheDir, "plugins") }

func (p *pluginSupply) packageDir(l lockedProvider, plugins string) string {
	return filepath.Join(l.versionDir(plugins), p.platform)
}

// provenHashes names the file that keeps the hashes which init added to a lock
// entry after it verified a download. They are needed because a lock file from
// another platform has no h1 hash for this platform's unpacked package.
func (p *pluginSupply) provenHashes(l lockedProvider) string {
	return filepath.Join(p.cacheDir, "hashes", cacheKey(l.key(), p.platform))
}

// linkLocked stages each locked provider that has a verified copy, and reports
// whether init has nothing left to download.
func (p *pluginSupply) linkLocked(work string, installed []string) (complete bool) {
	complete = len(p.lock) > 0
	for _, l := range p.lock {
		to := p.packageDir(l, p.staging)
		if exists(to) {
			continue
		}
		from, ok := p.findVerified(l, work, installed)
		if !ok || linkOrCopy(from, to) != nil {
			complete = false
		}
	}
	return complete
}

func (p *pluginSupply) findVerified(l lockedProvider, work string, installed []string) (string, bool) {
	for _, plugins := range installed {
		if dir := p.packageDir(l, plugins); l.accepts(dir) {
			return dir, true
		}
	}
	if p.cacheDir == "" {
		return "", false
	}
	dir := p.packageDir(l, p.shared())
	proven, err := os.ReadFile(p.provenHashes(l))
	if err != nil {
		return dir, l.accepts(dir)
	}
	l.Hashes = strings.Fields(string(proven))
	return dir, l.accepts(dir) && l.writeHashes(work) == nil
}

// linkUnlocked stages the cached packages of providers and versions that are not locked.
func (p *pluginSupply) linkUnlocked() {
	if p.cacheDir == "" {
		return
	}
	for _, name := range glob(p.shared(), packagePattern) {
		from := filepath.Join(p.shared(), name)
		if !slices.ContainsFunc(p.lock, func(l lockedProvider) bool { return p.packageDir(l, p.shared()) == from }) {
			to := filepath.Join(p.staging, name)
			// Without the link, init downloads the package if it needs it.
			if os.MkdirAll(filepath.Dir(to), 0o700) == nil {
				_ = os.Symlink(from, to)
			}
		}
	}
}

// keep moves what a successful init downloaded into the shared cache.
func (p *pluginSupply) keep(result providerLock) {
	if p.cacheDir == "" {
		return
	}
	for _, l := range result {
		from, to := p.packageDir(l, p.staging), p.packageDir(l, p.shared())
		// A link is to a copy that is on this machine already.
		if info, err := os.Lstat(from); err != nil || !info.IsDir() {
			continue
		}
		if !exists(to) {
			storeInCache(to, func(temp string) error { return os.CopyFS(temp, os.DirFS(from)) })
		}
		if was, ok := p.lock.find(l.Address); ok && was.Version == l.Version && was.key() != l.key() {
			storeInCache(p.provenHashes(was), func(temp string) error { return writeFile(temp, []byte(strings.Join(l.Hashes, "\n"))) })
		}
	}
}

// awaitTurn waits for other sessions' downloads. If the lock file cannot be
// created, it goes on without it.
func (p *pluginSupply) awaitTurn(ctx context.Context) error {
	if p.cacheDir == "" {
		return nil
	}
	turn := flock.New(filepath.Join(p.cacheDir, "init.lock"))
	held, _ := turn.TryLockContext(ctx, lockPoll)
	if held {
		p.turn = turn
	} else if ctx.Err() != nil {
		return stoppedError("init", ctx.Err())
	}
	return nil
}

func (p *pluginSupply) release() {
	if p.turn != nil {
		_ = p.turn.Close() // the lock ends with the process at the latest
		p.turn = nil
	}
}
