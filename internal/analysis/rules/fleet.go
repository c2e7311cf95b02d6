package rules

import "github.com/tfstrata/tfstrata/internal/report"

// The rules that compare stacks with each other, or with an earlier run.
var (
	ProviderSkew = report.Define(report.Rule{
		ID: "provider-skew", Severity: report.Info,
		Summary: "The stacks of an audit lock different versions of one provider.",
		Why:     "A module that was tried on one version may plan differently on another, and old versions miss fixes.",
		Fix:     "Run `terraform init -upgrade` in the stacks that are behind.",
	})
	ConflictingHashes = report.Define(report.Rule{
		ID: "conflicting-hashes", Severity: report.Warning,
		Summary: "Two stacks lock one version of a provider, and share none of its hashes.",
		Why:     "One of them trusts another package under the same name, unless each was locked from a mirror on another platform.",
		Fix:     "Lock both anew from the registry with `terraform providers lock`, for every platform in use, and compare.",
	})
	SharedLineage = report.Define(report.Rule{
		ID: "shared-lineage", Severity: report.Error,
		Summary: "Two stacks have states of one lineage.",
		Why: "Either both use one backend key, and each apply destroys what the other made, or one state is a copy, " +
			"and Terraform will not notice if it is pushed over the other.",
		Fix: "Give each stack its own backend key. If a state was split by copying, check that no object is in both.",
	})
	SharedObject = report.Define(report.Rule{
		ID: "shared-object", Severity: report.Error,
		Summary: "One real object is managed by two stacks.",
		Why:     "Each apply undoes the other's, and a destroy in one takes the object from both.",
		Fix:     "Keep it in one stack. In the other, use a removed block with destroy = false, and a data source.",
	})
	StateVanished = report.Define(report.Rule{
		ID: "state-vanished", Severity: report.Error,
		Summary: "A stack that had a state in an earlier run has none.",
		Why:     "The next apply would create everything again, beside what exists.",
		Fix:     "Check the backend and the workspace, and restore the state from a backup. If it is meant to be gone, delete the stack's history file.",
	})
)
