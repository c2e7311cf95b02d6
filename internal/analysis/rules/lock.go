package rules

import "github.com/tfstrata/tfstrata/internal/report"

// The rules on whether the lock file agrees with code, state and disk.
var (
	ProviderNotLocked = report.Define(report.Rule{
		ID: "provider-not-locked", Severity: report.Warning,
		Summary: "The code or the state needs a provider that is not in the lock file.",
		Why:     "Each fresh init takes the newest version allowed and trusts whatever it is sent. With -lockfile=readonly it fails.",
		Fix:     "Run `terraform init` and commit the lock file.",
	})
	ProviderUnused = report.Define(report.Rule{
		ID: "provider-unused", Severity: report.Info,
		Summary: "A provider is locked, and neither the code nor the state uses it.",
		Why:     "Unless a test or another workspace uses it, the lock file is older than the code, and the next init changes it.",
		Fix:     "Run `terraform init` and commit the lock file.",
	})
	VersionOutsideConstraints = report.Define(report.Rule{
		ID: "version-outside-constraints", Severity: report.Error,
		Summary: "A locked version does not meet the constraints of some module.",
		Why:     "Init and plan both refuse to run until the two agree.",
		Fix:     "Run `terraform init -upgrade` and commit the lock file, or change the constraint.",
	})
	NoHashes = report.Define(report.Rule{
		ID: "no-hashes", Severity: report.Warning,
		Summary: "A provider is locked without a hash.",
		Why:     "Only the version is pinned: init accepts any package that claims it.",
		Fix:     "Run `terraform providers lock` with a -platform=OS_ARCH for each platform in use.",
	})
	SinglePlatformHashes = report.Define(report.Rule{
		ID: "single-platform-hashes", Severity: report.Info,
		Summary: "A provider's hashes cover one platform, as after an install from a mirror or a plugin cache.",
		Why:     "On any other platform the package matches no hash, and init fails.",
		Fix:     "Run `terraform providers lock` with a -platform=OS_ARCH for each platform in use.",
	})
	MixedRegistries = report.Define(report.Rule{
		ID: "mixed-registries", Severity: report.Warning,
		Summary: "The lock file and the state do not keep to one of the Terraform and OpenTofu registries.",
		Why:     "The two registries serve different builds, and each binary locks its own. An init with the other one replaces the pinned hashes.",
		Fix:     "Settle on one binary, run its init and apply, and commit the lock file.",
	})
	HashMismatch = report.Define(report.Rule{
		ID: "hash-mismatch", Severity: report.Error,
		Summary: "A provider package on disk matches none of its hashes in the lock file.",
		Why: "Either the package was tampered with or damaged, or the lock file has no hash for its platform. " +
			"A hash does not name its platform, so the two look alike. A provider runs with all of the stack's credentials.",
		Fix: "Keep a copy of the package, and run `terraform providers lock -platform=OS_ARCH` against a source that you trust. " +
			"If it still does not match, it was altered: install it afresh, and rotate the credentials that it saw.",
	})
)
