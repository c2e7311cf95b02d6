// Package evidence holds all that was captured or read of one stack. Analysis
// sees nothing else, so it works the same on a live stack and on saved files.
package evidence

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfstrata/tfstrata/drift"
	"github.com/tfstrata/tfstrata/internal/sys/packed"
	"github.com/tfstrata/tfstrata/internal/tf/config"
	"github.com/tfstrata/tfstrata/lockfile"
	"github.com/tfstrata/tfstrata/state"
	"github.com/tfstrata/tfstrata/state/integrity"
)

// Stack is the evidence on one workspace of one root module. Any piece may be nil.
type Stack struct {
	Name string
	// Label is what to call it where the name tells a reader nothing, and otherwise "".
	Label string
	// Workspace is "" where it is not known.
	Workspace string
	Binary    *Binary
	// Product is that of the binary that the user chose, whether or not it ran, or "".
	Product string
	// Path is the root module's folder within its git repository, if any.
	Path       string
	Provenance *Provenance
	// Times has one entry for each piece that there is.
	Times []Time
	// Live is set where the stack itself was looked at, and not only saved files.
	Live bool
	// CodeOnly is set where no state and no plan was looked for.
	CodeOnly bool
	// Settings are the accept blocks and severities that a bundle was captured with.
	Settings json.RawMessage

	State *state.State
	// StateSource is "file", "backend" (its store), "pull" (`state pull`), "show" (`show -json`) or "plan".
	StateSource string
	// StateURL is set where a store was asked for the state.
	StateURL string
	// NoState is set where the backend was reached and holds none.
	NoState bool
	// Encrypted is set where State holds only the serial and lineage of an envelope.
	Encrypted bool
	// Reread reads State once more. It is set only where attributes are wanted
	// that are too large to keep.
	Reread Source
	// Identities are gathered while a state is read. See [Stack.StateIdentities].
	Identities []integrity.Identity
	// Packed holds the attributes that are gathered likewise. See [Stack.AttributesOf].
	Packed []packed.Text

	Code   *config.Tree
	Inputs config.Inputs
	// Base is the code at the git revision BaseName.
	Base     *config.Tree
	BaseName string

	// Unit is nil for a plain root module, and Links where no other stack was looked at.
	Unit  *Unit
	Links *Links

	Lock     *lockfile.File
	LockName string

	Disk Disk

	Refresh, Normal *drift.Plan
	// Assessment stands in for those two. HCP Terraform made it earlier, and of the
	// code that was last applied, so it tells of drift but not of Code's effect.
	Assessment *drift.Plan
	// Unmasked is a normal plan of the code without its ignore_changes.
	Unmasked *drift.Plan
	// Trial is the plan that follows from the moved blocks that check proposes.
	Trial   *Trial
	Schemas *tfjson.ProviderSchemas

	// Missing says why a piece is nil, and how to get it.
	Missing Missing
	// Skipped says why the stack is not to be run at all.
	Skipped string
	// Errors says what was tried and failed. They may quote secrets.
	Errors []string
	Notes  []string
	// Diagnostics are Terraform's reasons for a failed plan.
	Diagnostics []Diagnostic
}

// Trial is a plan of a scratch copy of the code with further blocks in its root module.
// Bundles store it as JSON, and its plan beside that.
type Trial struct {
	Blocks string      `json:"blocks"`
	Plan   *drift.Plan `json:"-"`
	// Failure says why there is no plan, and Diagnostics holds Terraform's part in that.
	Failure     string       `json:"failure,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
}

// Binary names a build of Terraform or OpenTofu.
type Binary struct{ Product, Version string }

// Provenance says when and from what the evidence was gathered.
type Provenance struct {
	CapturedAt  time.Time
	GitRevision string
	GitDirty    bool
	// Bundle is the SHA-256 of the manifest, where the evidence is a bundle.
	Bundle string
	// Digests holds the SHA-256 of each piece of evidence, by name.
	Digests map[string]string
}

// Diagnostic is one of Terraform's errors.
type Diagnostic struct {
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
}

// IsProtection reports whether it is prevent_destroy that failed the plan.
func (d Diagnostic) IsProtection() bool {
	return strings.HasSuffix(d.Summary, "nstance cannot be destroyed") && strings.Contains(d.Detail, "prevent_destroy")
}

// Missing holds a reason for each piece of evidence that is absent.
type Missing struct {
	State string `json:"state,omitempty"`
	Code  string `json:"code,omitempty"`
	Lock  string `json:"lock,omitempty"`
	Plan  string `json:"plan,omitempty"`
	// Recent says since when an assessment shows nothing.
	Recent string `json:"recent,omitempty"`
	// Fit says why it is in doubt that a saved plan is of this code.
	Fit string `json:"fit,omitempty"`
	// Parts names the parts of a unit that could not be read.
	Parts []string `json:"parts,omitempty"`
	// Expected is set where what is missing is no fault of the run, as a plan that would rest on mock outputs.
	Expected bool `json:"expected,omitempty"`
}

// Fail records an error, once.
func (s *Stack) Fail(err error) {
	if !slices.Contains(s.Errors, err.Error()) {
		s.Errors = append(s.Errors, err.Error())
	}
}

// Plans returns the plans of the real code that there are.
func (s *Stack) Plans() []*drift.Plan {
	return slices.DeleteFunc([]*drift.Plan{s.Refresh, s.Normal, s.Assessment}, func(p *drift.Plan) bool { return p == nil })
}

// FullestPlan returns the plan that says most, or nil.
func (s *Stack) FullestPlan() *drift.Plan { return cmp.Or(s.Normal, s.Assessment, s.Refresh) }

// WholeState returns the state, or nil unless all of its objects could be read.
func (s *Stack) WholeState() *state.State {
	if s.State == nil || s.State.Partial || s.Encrypted {
		return nil
	}
	return s.State
}

// Planned reports whether a normal plan succeeded.
func (s *Stack) Planned() bool { return s.Normal != nil && !s.Normal.Errored }

// Variables returns what the code is evaluated with. A plan knows the values best.
func (s *Stack) Variables() config.Inputs {
	inputs := s.Inputs
	inputs.Workspace, inputs.Known = s.Workspace, map[string]any{}
	for _, plan := range s.Plans() {
		for name, variable := range plan.JSON.Variables {
			if variable != nil {
				inputs.Known[name] = variable.Value
			}
		}
	}
	return inputs
}
