package report

// Destroy says what will be destroyed, and in what order.
type Destroy struct {
	// Basis is "plan", "code" (state and HCL alone) or "all" (a full destroy).
	Basis string `json:"basis"`
	Waves int    `json:"waves"`
	// Objects are destroyed for good.
	Objects []Doomed `json:"objects"`
	// Replaced objects are destroyed and made anew, in the same waves.
	Replaced []Doomed `json:"replaced,omitempty"`
	// Released objects leave state without being destroyed.
	Released []Released `json:"released,omitempty"`
	// Dependents stay, though they record a dependency on one of Objects.
	Dependents []Dependent `json:"dependents"`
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

// Reason says why an object goes.
type Reason string

// The reasons.
const (
	BlockDeleted  Reason = "block-deleted"
	ModuleDeleted Reason = "module-deleted"
	CountShrunk   Reason = "count-shrunk"
	KeyGone       Reason = "key-gone"
	RemovedBlock  Reason = "removed-block"
	MovedNowhere  Reason = "moved-nowhere"
	Deposed       Reason = "deposed"
	Replaced      Reason = "replaced"
	AlreadyGone   Reason = "already-gone"
	FullDestroy   Reason = "full-destroy"
	Unstated      Reason = "unknown"
)

var reasonWords = map[Reason]string{
	BlockDeleted: "block deleted", ModuleDeleted: "module deleted", CountShrunk: "count shrunk", KeyGone: "key gone",
	RemovedBlock: "removed block", MovedNowhere: "moved to no block", Deposed: "deposed", Replaced: "replaced",
	AlreadyGone: "already deleted outside", FullDestroy: "full destroy", Unstated: "not in the code",
}

// Words returns the reason as a short phrase.
func (r Reason) Words() string { return reasonWords[r] }
