package rules

import "github.com/tfstrata/tfstrata/internal/report"

// The rules on whether a change to the code is safe to apply.
var (
	ProtectedDestroy = report.Define(report.Rule{
		ID: "protected-destroy", Severity: report.Error,
		Summary: "An object is destroyed whose block has prevent_destroy, or had it at the base revision.",
		Why: "The guard lives in the block, so deleting or renaming the block deletes the guard, and Terraform destroys " +
			"the object without a word. Only the earlier code, given with --base, shows that it was protected.",
		Fix: "Restore the block, or add a moved or removed block. If the object is meant to go, lift the guard in a change of its own.",
	})
	LostDestroyOrder = report.Define(report.Rule{
		ID: "lost-destroy-order", Severity: report.Error,
		Summary: "Two objects are destroyed, one uses the other, and state no longer records it.",
		Why: "`state mv` erases the recorded dependencies of every dependent, and a moved block leaves them naming the old " +
			"address. Terraform then destroys both at once, the network with the machine still in it.",
		Fix: "Destroy the dependent first with -target, or apply the move and the deletion as two changes.",
	})
	MissingProviderConfig = report.Define(report.Rule{
		ID: "missing-provider-config", Severity: report.Error,
		Summary: "An object has left the code, and so has the provider configuration that it was made with.",
		Why:     "Terraform needs that configuration to destroy the object. Until it is back every plan fails, refresh-only too.",
		Fix:     "Keep the provider block until its objects are destroyed, and delete it in a later change.",
	})
	RefusedBlock = report.Define(report.Rule{
		ID: "refused-block", Severity: report.Error,
		Summary: "A moved, removed or import block contradicts the code or another such block.",
		Why: "Terraform refuses to move or remove what is still declared, to import into what is not, " +
			"and to follow two moves from or to one address. Every plan fails.",
		Fix: "Correct the block, or delete it.",
	})
	DanglingReference = report.Define(report.Rule{
		ID: "dangling-reference", Severity: report.Error,
		Summary: "The code refers to a resource or module that was renamed or deleted.",
		Why:     "A moved block moves objects in state and leaves references as they are. Every plan fails.",
		Fix:     "Refer to the new name, or take the reference out.",
	})
	RenameWithoutMoved = report.Define(report.Rule{
		ID: "rename-without-moved", Severity: report.Error,
		Summary: "An object has one address in state and another in the code.",
		Why: "Terraform knows objects by address. It destroys the old one with its data and creates an empty twin. " +
			"Where addresses are swapped or reused, it turns each object into the other.",
		Fix: "Add a moved block to the root module. `tfstrata check --emit-moved` prints them all. " +
			"No block can leave or enter an address that stays in use: that takes `terraform state mv`. " +
			"Where no name ties the two the rename is inferred: a removed block with destroy = true says that they are unrelated.",
	})
	IndexShift = report.Define(report.Rule{
		ID: "index-shift", Severity: report.Error,
		Summary: "Taking an element out of a counted list, or putting one in, changes or replaces its neighbours.",
		Why:     "count knows instances by position, so each later one takes on its neighbour's arguments, and the last one is destroyed.",
		Fix:     "Switch from count to for_each, with a moved block for each instance, in every module instance that shares the code.",
	})
	CreateBeforeDestroyConflict = report.Define(report.Rule{
		ID: "create-before-destroy-conflict", Severity: report.Warning,
		Summary: "A create-before-destroy replacement, declared or inherited, keeps the same name or identifier.",
		Why: "The new object is created while the old one exists. Either the create fails, or it takes over the old object, " +
			"which is then destroyed. The setting spreads to everything that such a resource depends on.",
		Fix: "Give the new object another name, as name_prefix does, or take create_before_destroy out.",
	})
	RedundantDependsOn = report.Define(report.Rule{
		ID: "redundant-depends-on", Severity: report.Warning,
		Summary: "depends_on repeats a reference, direct or through locals and dynamic blocks.",
		Why:     "The reference orders the two already. The entry outlives it, and hides which orderings really need saying.",
		Fix:     "Delete the entry.",
	})
	BroadDependsOn = report.Define(report.Rule{
		ID: "broad-depends-on", Severity: report.Info,
		Summary: "depends_on stands on a module or a data source, or names a whole module.",
		Why: "While anything that it names has a pending change, the data sources under it are read only during the apply. " +
			"Their results are unknown in the plan, which can replace whatever uses them.",
		Fix: "Refer to the one value that is needed instead.",
	})
	DriftReverted = report.Define(report.Rule{
		ID: "drift-reverted", Severity: report.Warning,
		Summary: "This apply would undo a change made outside Terraform, such as a console hotfix.",
		Why:     "It stands in the plan like any other update, and whoever reads a refactor's plan does not expect it.",
		Fix:     "To keep the change, put it in the code or under ignore_changes.",
	})
	MaskRemoved = report.Define(report.Rule{
		ID: "mask-removed", Severity: report.Warning,
		Summary: "The change drops an ignore_changes entry that is masking something now.",
		Why:     "The next apply sets the attribute back to the code's value, which may be long out of date.",
		Fix:     "Put the actual value in the code, or restore the entry.",
	})
	NotANoOp = report.Define(report.Rule{
		ID: "not-a-no-op", Severity: report.Error,
		Summary: "With --strict, the plan changes something. Moves are no change.",
		Why:     "A refactor that is meant to change only the code would change infrastructure, or what state holds.",
		Fix:     "Make the code match what exists, or apply the change separately.",
	})
	TaintedObject = report.Define(report.Rule{
		ID: "tainted-object", Severity: report.Warning,
		Summary: "An object is tainted, by a failed create or by `terraform taint`.",
		Why:     "The next apply replaces it, whatever else that apply is for.",
		Fix:     "Apply to replace it, or run `terraform untaint` if it is sound.",
	})
	DeposedObject = report.Define(report.Rule{
		ID: "deposed-object", Severity: report.Warning,
		Summary: "A create-before-destroy replacement left its old object behind.",
		Why:     "It still exists and may still be in use. The next apply destroys it, whatever else that apply is for.",
		Fix:     "Check that nothing uses it, then apply.",
	})
)
