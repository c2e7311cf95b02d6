package evidence

import (
	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/internal/tf/unit"
)

// Checkout is a stack's files as a patch needs them. They are named as in [config.Pos],
// but for those of a Terragrunt unit itself, which have absolute paths.
type Checkout struct {
	// Root is the absolute path of the repository, or "" outside one. Dir is that of the stack.
	Root, Dir string
	// IsBundle is set where those are only as a bundle records them.
	IsBundle bool
	// VarFiles is [config.Inputs.Files] under such names.
	VarFiles []config.VarFile
	// Unit is nil for a plain root module. UnitSource is its own file.
	Unit       *unit.Unit
	UnitSource []byte
	// Overriding holds the NAME=VALUE entries of the environment that win over a unit's inputs.
	Overriding []string
	// Locate returns the absolute path of a file, or why a patch must not change it.
	Locate func(name string) (string, error)

	// Read returns any file that the code can read. Caveats says what to know before one that Locate allows is changed.
	Read    func(name string) ([]byte, error)
	Caveats func(name string) []string

	// Run says how the user runs Terraform on the stack, with its variables as flags.
	Run Invocation
	// Plan plans a scratch copy. Where it is nil, NoPlan says why.
	Plan   func(Edited) (*drift.Plan, error)
	NoPlan string
}

// Edited is how a scratch copy differs from the stack.
type Edited struct {
	// Files holds other contents for files of the code, of its variables and of its data.
	Files map[string][]byte
	// Env holds NAME=VALUE entries for the inputs of a unit that differ.
	Env     []string
	Targets []string
	// Unprotected takes prevent_destroy out, which would fail the plan.
	Unprotected bool
}
