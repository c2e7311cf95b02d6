package evidence

import "cmp"

// Needs says which evidence is used. The code is always read.
type Needs struct {
	// CodeOnly rules out state and plans.
	CodeOnly bool
	// State is pulled from its backend if need be. LocalState is read only where
	// that starts no process.
	State, LocalState bool
	Lock              bool
	// Modules has remote modules downloaded, where an init for the state would do that.
	Modules bool
	// Integrity adds the identities of objects, and the files around the state.
	Integrity bool
	// Verify adds the hashes of the provider packages on disk.
	Verify bool
	// Digest adds that of the state's content.
	Digest bool
	// Attributes keeps those of every object in state, and Identity its resource identity.
	Attributes, Identity bool
	// Base is a git revision at which to read the code as well.
	Base string
	// Drift adds the provider schemas where they would make a difference, and
	// Schemas adds them anyway.
	Drift, Schemas bool
	// Reads adds the stacks that this one reads. Readers adds those that read it, and
	// ReadersOfChanges does unless a plan shows that no output changes.
	Reads, Readers, ReadersOfChanges bool
	// Provenance adds the time, the git revision and the digests of the evidence.
	Provenance bool
	Plans      Plans
	// Deep adds a plan without ignore_changes where the HCL leaves values open.
	Deep bool
}

// Plans says which plans to run.
type Plans string

// The choices of plan. Auto is a refresh-only plan, and then a normal one only
// where its refresh changed anything.
const (
	NoPlans     Plans = ""
	Auto        Plans = "auto"
	RefreshOnly Plans = "refresh-only"
	Normal      Plans = "normal"
	Both        Plans = "both"
)

// PlanChoices are those that a user can make.
var PlanChoices = []Plans{Auto, RefreshOnly, Normal, Both}

// Union returns the evidence that serves both.
func (n Needs) Union(m Needs) Needs {
	plans := cmp.Or(n.Plans, m.Plans)
	if m.Plans != NoPlans && m.Plans != plans {
		plans = Both
	}
	return Needs{
		State: n.State || m.State, LocalState: n.LocalState || m.LocalState, Lock: n.Lock || m.Lock,
		Integrity: n.Integrity || m.Integrity, Verify: n.Verify || m.Verify, Digest: n.Digest || m.Digest,
		Attributes: n.Attributes || m.Attributes, Base: cmp.Or(n.Base, m.Base), Drift: n.Drift || m.Drift,
		Schemas: n.Schemas || m.Schemas, Provenance: n.Provenance || m.Provenance, Plans: plans, Deep: n.Deep || m.Deep,
		CodeOnly: n.CodeOnly || m.CodeOnly, Identity: n.Identity || m.Identity, Modules: n.Modules || m.Modules,
		Reads: n.Reads || m.Reads, Readers: n.Readers || m.Readers, ReadersOfChanges: n.ReadersOfChanges || m.ReadersOfChanges,
	}
}

// Lacks says what more it takes to settle the drift that the plans so far show.
type Lacks struct {
	NormalPlan, Schemas bool
	// UnmaskedPlan is a plan of the code without its ignore_changes.
	UnmaskedPlan bool
	// Marks is set where values will be printed, which takes the sensitive marks that only `show` gives.
	Marks bool
}
