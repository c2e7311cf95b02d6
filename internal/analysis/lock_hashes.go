package analysis

import (
	"cmp"
	"slices"

	"github.com/tfstrata/tfstrata/internal/analysis/rules"
	"github.com/tfstrata/tfstrata/internal/evidence"
	"github.com/tfstrata/tfstrata/internal/report"
	"github.com/tfstrata/tfstrata/lockfile"
)

// coverage judges by the number of hashes, as none names its platform. A
// registry gives a zh for every platform, and a mirror the hashes of just one.
func (a analysis) coverage(locked lockfile.Provider, schemes map[string]int) {
	switch most := max(schemes["h1"], schemes["zh"]); {
	case len(locked.Hashes) == 0:
		a.find(rules.NoHashes.Finding(locked.Address, a.lockPosition(locked), "Version %s is locked without a hash.", locked.Version))
	case most == 0:
		a.find(rules.NoHashes.Finding(locked.Address, a.lockPosition(locked), "Version %s has no hash of the schemes h1 and zh.", locked.Version))
	case most == 1:
		a.find(rules.SinglePlatformHashes.Finding(locked.Address, a.lockPosition(locked), "Its hashes cover one platform, so init fails on any other."))
	}
}

// verify sums up a provider's packages: one mismatch spoils it, and otherwise
// one match is enough.
func (a analysis) verify(locked lockfile.Provider, out *report.Provider) {
	if a.Disk.Platform == "" {
		out.Verification = report.NotVerifiable
		a.gap("the provider packages against their hashes: the disk was not searched for them")
		return
	}
	packages := slices.DeleteFunc(slices.Clone(a.Disk.Packages), func(p evidence.Package) bool { return p.Provider != locked.Address })
	if len(packages) == 0 {
		out.Verification = report.NotInstalled
		a.gap("the package of %s: version %s is not installed, so run `terraform init` or add --mirror DIR", locked.Address, locked.Version)
		return
	}
	out.Verification = report.NotVerifiable
	for _, p := range packages {
		verdict, why := a.judgePackage(locked, p, packages)
		out.Packages = append(out.Packages, report.Package{Origin: string(p.Origin), Platform: p.Platform, Path: p.Path, Hashes: p.Hashes, Verification: verdict})
		where := cmp.Or(p.Path, "the private init")
		switch verdict {
		case report.NotVerifiable:
			a.gap("the package of %s in %s: %s", locked.Address, where, why)
		case report.Mismatch:
			out.Verification = verdict
			a.find(rules.HashMismatch.Finding(locked.Address, a.lockPosition(locked),
				"The package in %s %s. Either it was tampered with, or the lock file has no hash for the platform %s.", where, why, p.Platform))
		default:
			if out.Verification != report.Mismatch {
				out.Verification = verdict
			}
		}
	}
}

func (a analysis) judgePackage(locked lockfile.Provider, p evidence.Package, all []evidence.Package) (verdict report.Verification, why string) {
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
	case p.Origin == evidence.Mirror && p.Platform != a.Disk.Platform && !slices.ContainsFunc(candidates, unclaimed):
		return report.NotVerifiable, "the hashes in the lock file are all those of other platforms than " + p.Platform
	default:
		return report.Mismatch, "matches no hash in the lock file"
	}
}
