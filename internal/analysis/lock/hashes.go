package lock

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/pass"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/lockfile"
)

var noHashes = report.Define(report.Rule{
	ID: "no-hashes", Severity: report.Warning,
	Summary: "A provider is locked without a hash.",
	Why:     "Only the version is pinned: init accepts any package that claims it.",
	Fix:     "Run `terraform providers lock` with a -platform=OS_ARCH for each platform in use.",
})

var singlePlatformHashes = report.Define(report.Rule{
	ID: "single-platform-hashes", Severity: report.Info,
	Summary: "A provider's hashes cover one platform, as after an install from a mirror or a plugin cache.",
	Why:     "On any other platform the package matches no hash, and init fails.",
	Fix:     "Run `terraform providers lock` with a -platform=OS_ARCH for each platform in use.",
})

var hashMismatch = report.Define(report.Rule{
	ID: "hash-mismatch", Severity: report.Error,
	Summary: "A provider package on disk matches none of its hashes in the lock file.",
	Why: "Either the package was tampered with or damaged, or the lock file has no hash for its platform. " +
		"A hash does not name its platform, so the two look alike. A provider runs with all of the stack's credentials.",
	Fix: "Keep a copy of the package, and run `terraform providers lock -platform=OS_ARCH` against a source that you trust. " +
		"If it still does not match, it was altered: install it afresh, and rotate the credentials that it saw.",
})

func init() {
	pass.Register(pass.Pass{Topic: pass.Lock | pass.Packages, Rank: 20, Needs: evidence.Needs{Lock: true, Verify: true}, Run: func(c *pass.Context) {
		for i := 0; c.Lock != nil && i < len(c.Lock.Providers); i++ {
			verify(c, c.Lock.Providers[i], &c.Out.Lock.Providers[i])
		}
	}})
}

// checkCoverage judges by the number of hashes, as none names its platform. A
// registry gives a zh for every platform, and a mirror the hashes of just one.
func checkCoverage(c *pass.Context, locked lockfile.Provider, schemes map[string]int) {
	switch most := max(schemes["h1"], schemes["zh"]); {
	case len(locked.Hashes) == 0:
		c.Report(noHashes, locked.Address, lockPosition(c, locked), "Version %s is locked without a hash.", locked.Version)
	case most == 0:
		c.Report(noHashes, locked.Address, lockPosition(c, locked), "Version %s has no hash of the schemes h1 and zh.", locked.Version)
	case most == 1:
		c.Report(singlePlatformHashes, locked.Address, lockPosition(c, locked), "Its hashes cover one platform, so init fails on any other.")
	}
}

// verify sums up a provider's packages: one mismatch spoils it, and otherwise
// one match is enough.
func verify(c *pass.Context, locked lockfile.Provider, out *report.Provider) {
	if c.Disk.Platform == "" {
		out.Verification = report.NotVerifiable
		c.NotChecked("the provider packages against their hashes: the disk was not searched for them")
		return
	}
	packages := slices.DeleteFunc(slices.Clone(c.Disk.Packages), func(p evidence.Package) bool { return p.Provider != locked.Address })
	if len(packages) == 0 {
		out.Verification = report.NotInstalled
		c.NotChecked("the package of %s: version %s is not installed, so run `terraform init` or add --mirror DIR", locked.Address, locked.Version)
		return
	}
	out.Verification = report.NotVerifiable
	for _, p := range packages {
		verdict, why := judgePackage(c, locked, p, packages)
		out.Packages = append(out.Packages, report.Package{Origin: string(p.Origin), Platform: p.Platform, Path: p.Path, Hashes: p.Hashes, Verification: verdict})
		where := cmp.Or(p.Path, "the private init")
		switch verdict {
		case report.NotVerifiable:
			c.NotChecked("the package of %s in %s: %s", locked.Address, where, why)
		case report.Mismatch:
			out.Verification = verdict
			c.Report(hashMismatch, locked.Address, lockPosition(c, locked),
				"The package in %s %s. Either it was tampered with, or the lock file has no hash for the platform %s.", where, why, p.Platform)
		default:
			if out.Verification != report.Mismatch {
				out.Verification = verdict
			}
		}
	}
}

func judgePackage(c *pass.Context, locked lockfile.Provider, p evidence.Package, all []evidence.Package) (verdict report.Verification, why string) {
	// candidates are the hashes that p could have matched.
	candidates := slices.DeleteFunc(slices.Clone(locked.Hashes), func(hash lockfile.Hash) bool {
		return !slices.ContainsFunc(p.Hashes, func(own string) bool { return lockfile.Hash(own).Scheme() == hash.Scheme() })
	})
	unclaimed := func(hash lockfile.Hash) bool {
		return !slices.ContainsFunc(all, func(other evidence.Package) bool {
			return other.Platform != p.Platform && slices.Contains(other.Hashes, string(hash))
		})
	}
	switch {
	case slices.ContainsFunc(candidates, func(hash lockfile.Hash) bool { return slices.Contains(p.Hashes, string(hash)) }):
		return report.Verified, ""
	case len(locked.Hashes) == 0:
		return report.NotVerifiable, "the lock file has no hash for it"
	case p.Damaged:
		return report.Mismatch, "is damaged, and so matches no hash in the lock file"
	case len(p.Hashes) == 0:
		return report.NotVerifiable, "it could not be read"
	case len(candidates) == 0:
		return report.NotVerifiable, "the lock file has no h1 hash, and only that can be checked against a folder"
	case p.Origin == evidence.PrivateInit && len(candidates) < len(locked.Hashes):
		return report.NotVerifiable, "init accepted its zip by a zh hash, but the lock file has no h1 hash for " + p.Platform
	case p.Origin == evidence.Mirror && p.Platform != c.Disk.Platform && !slices.ContainsFunc(candidates, unclaimed):
		return report.NotVerifiable, "the hashes in the lock file are all those of other platforms than " + p.Platform
	default:
		return report.Mismatch, "matches no hash in the lock file"
	}
}
