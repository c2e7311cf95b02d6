package report

// Destroy says what will be destroyed, and in what order.
type Destroy struct {
	// Basis is "plan", "code" (state and HCL alone), "all" (a full destroy),
	// "remove" (see Removal) or "why" (see Why; nothing is ordered).
	Basis string `json:"basis"`
	Waves int    `json:"waves"`
	// LongestChain has one object of each wave, each waiting for the one before,
	// so no parallelism shortens it. It is empty where there is a cycle.
	LongestChain []string `json:"longest_chain"`
	// Objects are destroyed for good.
	Objects []Doomed `json:"objects"`
	// Replaced objects are destroyed and made anew, in the same waves.
	Replaced []Doomed `json:"replaced,omitempty"`
	// Released objects leave state without being destroyed.
	Released []Released `json:"released,omitempty"`
	// Dependents stay, though they record a dependency on one of Objects.
	Dependents []Dependent `json:"dependents"`
	Removal    *Removal    `json:"removal,omitempty"`
	Why        *Why        `json:"why,omitempty"`
	Graph      Graph       `json:"graph"`
}

// Doomed is one object to be destroyed.
type Doomed struct {
	Address string `json:"address"`
	Deposed string `json:"deposed,omitempty"`
	Reason  Reason `json:"reason"`
	Wave    int    `json:"wave"`
	// After names the resources that it waits for directly, because they record
	// a dependency on it.
	After []string `json:"after"`
	// Cyclic is set where recorded dependencies lead back to it.
	Cyclic bool `json:"cyclic,omitempty"`
}

// Released is one object that leaves state and is not destroyed.
type Released struct {
	Address string `json:"address"`
	Reason  Reason `json:"reason"`
}

// Dependent is an object that outlives something that it depends on.
type Dependent struct {
	Address   string   `json:"address"`
	DependsOn []string `json:"depends_on"`
}

// Removal is what the code says to a removal that is only being considered.
type Removal struct {
	Addresses []string `json:"addresses"`
	// References is nil where the code was not read.
	References []Reference `json:"references,omitzero"`
	Guards     []Guard     `json:"guards,omitzero"`
	// Readers are the other stacks that read an output which goes, or which comes from what goes.
	Readers []Reader `json:"readers,omitempty"`
}

// Reference is a place where a block that stays uses something that is removed.
type Reference struct {
	Block string `json:"block"`
	To    string `json:"to"`
	Via   Via    `json:"via"`
	// Indirect is set where the use goes through a local, a variable or an output.
	Indirect bool `json:"indirect,omitempty"`
	Position
}

// Guard is the prevent_destroy of a resource that would lose objects.
type Guard struct {
	Address string `json:"address"`
	// Holds is false where the block is deleted, and the guard with it.
	Holds bool `json:"holds"`
	Position
}

// Why says how two addresses are connected.
type Why struct {
	Between [2]string `json:"between"`
	// Chains lead from a dependent to its dependency. There are two where each
	// depends on the other.
	Chains [][]Link `json:"chains"`
}

// Link is a direct dependency of one resource on another.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	Via  Via    `json:"via"`
	// Unrecorded is set where the code has the dependency and state does not.
	Unrecorded bool `json:"unrecorded,omitempty"`
	Position
}

// Via says what makes a dependency.
type Via string

// The ways to depend on something.
const (
	ViaReference Via = "reference"
	ViaDependsOn Via = "depends_on"
	ViaTrigger   Via = "replace_triggered_by"
	ViaState     Via = "state"
	ViaUnknown   Via = "unknown"
)

// Words returns the way as a short phrase.
func (v Via) Words() string {
	switch v {
	case ViaState:
		return "only remembered by state"
	case ViaUnknown:
		return "recorded in state; its code was not read"
	default:
		return string(v)
	}
}

// Graph has a node for each resource that is destroyed or replaced, or that
// depends on one that is destroyed. It is transitively reduced.
type Graph struct {
	// Nodes are in order of interest: cycles, the others by wave, what stays.
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
}

// Node is a resource, and counts the objects of it that are concerned.
type Node struct {
	Address string `json:"address"`
	// Instance is the address of its object, if it has just one and that has a key.
	Instance  string `json:"instance,omitempty"`
	Module    string `json:"module,omitempty"`
	Destroyed int    `json:"destroyed,omitempty"`
	Replaced  int    `json:"replaced,omitempty"`
	Staying   int    `json:"staying,omitempty"`
	// Wave is the last in which one of its objects goes.
	Wave   int  `json:"wave,omitempty"`
	Cyclic bool `json:"cyclic,omitempty"`
}

// Edge leads from a dependent, which is destroyed first, to its dependency.
type Edge struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Cyclic bool   `json:"cyclic,omitempty"`
	// Via is set in the graph of a [Why].
	Via Via `json:"via,omitempty"`
}

// Reason says why an object goes.
type Reason string

// The reasons.
const (
	BlockDeleted  Reason = "block-deleted"
	ModuleDeleted Reason = "module-deleted"
	CountShrunk   Reason = "count-shrunk"
	KeyGone       Reason = "key-gone"
	Disabled      Reason = "disabled"
	Abandoned     Reason = "abandoned"
	RemovedBlock  Reason = "removed-block"
	MovedNowhere  Reason = "moved-nowhere"
	Deposed       Reason = "deposed"
	Replaced      Reason = "replaced"
	AlreadyGone   Reason = "already-gone"
	FullDestroy   Reason = "full-destroy"
	Requested     Reason = "requested"
	Unstated      Reason = "unknown"
)

var reasonWords = map[Reason]string{
	BlockDeleted: "block deleted", ModuleDeleted: "module deleted", CountShrunk: "count shrunk", KeyGone: "key gone",
	Disabled: "enabled = false", Abandoned: "destroy = false",
	RemovedBlock: "removed block", MovedNowhere: "moved to no block", Deposed: "deposed", Replaced: "replaced",
	AlreadyGone: "already deleted outside", FullDestroy: "full destroy", Requested: "--remove", Unstated: "not in the code",
}

// Words returns the reason as a short phrase.
func (r Reason) Words() string { return reasonWords[r] }
