package drift

import (
	"strings"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/report"
)

// IsChangeRule reports whether a rule is one of those that a changed attribute is a finding of.
// That of an exposure is too, though its finding stands beside the entry's own.
func IsChangeRule(id string) bool { return strings.HasPrefix(id, "drift-") || id == maskWillNotHold.ID }

// ruleOf returns the one rule that a changed attribute is a finding of.
func ruleOf(change drift.Change) *report.Rule {
	switch {
	case change.Destructive():
		return driftDestructive
	case change.Class == drift.Masked && (change.Discarded || len(change.Effects) > 0):
		return maskWillNotHold
	case change.Contradicts != nil:
		return driftContradicts
	case len(change.Effects) > 0 && classRules[change.Class].Severity == report.Info:
		return driftSpreads
	default:
		return classRules[change.Class]
	}
}

var driftDestructive = report.Define(report.Rule{
	ID: "drift-destructive", Severity: report.Error,
	Summary: "A change outside Terraform makes the next apply replace or destroy something.",
	Why:     "An apply of unchanged code, which looks routine, then loses an object and its data.",
	Fix:     "Do not apply yet. Make the code match reality, as `tfstrata fix --adopt` does, or undo the change by hand.",
})

var maskWillNotHold = report.Define(report.Rule{
	ID: "mask-will-not-hold", Severity: report.Warning,
	Summary: "Masked drift is about to be discarded by a replacement, or flows into another resource's planned change.",
	Why: "ignore_changes holds only for updates of its own resource. A new object gets the code's value, " +
		"and whatever refers to the attribute gets the real one.",
	Fix: "Put the actual value in the code before the next apply, or make sure that the planned change is wanted.",
})

var driftSpreads = report.Define(report.Rule{
	ID: "drift-spreads", Severity: report.Warning,
	Summary: "A change that would be harmless, such as to a computed value, flows into a planned change to another object.",
	Why:     "The code is unchanged, so nobody reviews that change, and it rides along with the next apply.",
	Fix:     "Apply it on purpose, or put the argument that reads the value under ignore_changes.",
})

var driftContradicts = report.Define(report.Rule{
	ID: "drift-contradicts", Severity: report.Warning,
	Summary: "A computed copy of what the code sets no longer agrees with the code.",
	Why: "Someone changed the object, as with `helm upgrade --set`, and the provider does not read the argument back. " +
		"No plan shows it, and the next apply writes it into state.",
	Fix: "Undo the change by hand, or bring it into the code.",
})

var classRules = map[drift.Class]*report.Rule{
	drift.Unmasked: report.Define(report.Rule{
		ID: "drift-unmasked", Severity: report.Warning,
		Summary: "An attribute changed outside Terraform, and the code says otherwise.",
		Why:     "The next apply undoes the change, whether it was a mistake or a hotfix.",
		Fix:     "To keep the change, run `tfstrata fix --adopt`. To undo it, apply, or run `tfstrata fix --revert`. To let the value vary, run `tfstrata fix --ignore`.",
	}),
	drift.Unconfigured: report.Define(report.Rule{
		ID: "drift-unconfigured", Severity: report.Warning,
		Summary: "An attribute that the code leaves out changed outside Terraform.",
		Why: "No plan shows it and no apply corrects it, so a rogue firewall rule or policy stays. " +
			"The next apply writes it into state, and from then on no refresh reports it either: only a run with --history still does.",
		Fix: "To undo the change, run `tfstrata fix --revert`. To keep it, run `tfstrata fix --adopt`.",
	}),
	drift.Deleted: report.Define(report.Rule{
		ID: "drift-deleted", Severity: report.Warning,
		Summary: "An object was deleted outside Terraform and is still in the code.",
		Why:     "The next apply creates a new, empty one. ignore_changes does not prevent that, not even all.",
		Fix:     "Apply to create it again. If it is meant to be gone, `tfstrata fix --adopt` takes it out of the code.",
	}),
	drift.UnknownClass: report.Define(report.Rule{
		ID: "drift-unknown", Severity: report.Warning,
		Summary: "An attribute changed outside Terraform, and the evidence cannot say what kind of change it is.",
		Why:     "It may be masked and harmless, or it may stay for ever. It counts as drift until that is known.",
		Fix:     "Run in the stack's folder, or give its code, a normal plan and the provider schemas.",
	}),
	drift.Masked: report.Define(report.Rule{
		ID: "drift-masked", Severity: report.Info,
		Summary: "An attribute differs from state or from the code, and ignore_changes hides it.",
		Why:     "That is what ignore_changes is for, but the code no longer says what is running.",
		Fix:     "Nothing, if the ignore_changes entry is meant to cover this change.",
	}),
	drift.Computed: report.Define(report.Rule{
		ID: "drift-computed", Severity: report.Info,
		Summary: "An attribute that only the provider sets has changed.",
		Why:     "It is usually harmless. A version that went up may be the only trace of a new write-only secret.",
		Fix:     "Usually nothing. If the object should not have changed at all, find out who touched it.",
	}),
	drift.Sibling: report.Define(report.Rule{
		ID: "drift-sibling", Severity: report.Info,
		Summary: "Another resource of the stack made the change, as when an ingress rule resource adds a rule to its security group.",
		Why:     "Terraform reports this as drift straight after a clean apply. Anything else that changed in the same attribute is reported as a separate finding.",
		Fix:     "Nothing.",
	}),
	drift.Adopted: report.Define(report.Rule{
		ID: "drift-adopted", Severity: report.Info,
		Summary: "An attribute changed outside Terraform, and the code already matches.",
		Why:     "Only the state is out of date.",
		Fix:     "Nothing. The next apply updates state.",
	}),
	drift.Orphan: report.Define(report.Rule{
		ID: "drift-orphan", Severity: report.Info,
		Summary: "An object that has left the code changed, or was deleted, outside Terraform.",
		Why:     "Something may still be using it.",
		Fix:     "Check that it is unused before the next apply.",
	}),
}
