package report

// State describes a snapshot. What its source cannot show is null.
type State struct {
	// Source is "file", "backend" (its store), "pull" (`state pull`), "show" (`show -json`) or "plan".
	Source string `json:"source"`
	// URL says where in a store it was read.
	URL     string  `json:"url,omitempty"`
	Version *int    `json:"version"`
	Serial  *uint64 `json:"serial"`
	Lineage *string `json:"lineage"`
	// TerraformVersion is the version that wrote the snapshot, or that showed it.
	TerraformVersion *string `json:"terraform_version"`
	// Partial is set for a damaged file, of which only the start was read.
	Partial    bool    `json:"partial,omitempty"`
	Counts     *Counts `json:"counts"`
	ByModule   []Tally `json:"by_module"`
	ByProvider []Tally `json:"by_provider"`
	ByType     []Tally `json:"by_type"`
	// Secrets is absent where they were not looked for. Only an audit does.
	Secrets []Secret `json:"secrets,omitzero"`
}

// Counts counts instances. Tainted ones are among the managed, deposed ones not.
type Counts struct {
	Managed int `json:"managed"`
	Data    int `json:"data"`
	Deposed int `json:"deposed"`
	Tainted int `json:"tainted"`
}

// Tally counts the instances of one module, provider or type. The root
// module's name is "root".
type Tally struct {
	Name    string `json:"name"`
	Managed int    `json:"managed"`
	Data    int    `json:"data"`
}

// Secret is a place in state that holds a secret in plain text.
type Secret struct {
	// Address is that of an instance, or output.NAME.
	Address string `json:"address"`
	Deposed string `json:"deposed,omitempty"`
	// Path is "" for a whole output.
	Path   string       `json:"path"`
	Reason SecretReason `json:"reason"`
}

// SecretReason says how a secret was recognised.
type SecretReason string

// The reasons, from the surest down.
const (
	SecretMarked  SecretReason = "marked"  // state marks it as sensitive
	SecretSchema  SecretReason = "schema"  // the provider declares it sensitive
	SecretName    SecretReason = "name"    // it is named like a secret
	SecretContent SecretReason = "content" // it holds a private key, a token or the like
	SecretCopy    SecretReason = "copy"    // it holds a secret that is known from elsewhere
)

// Plan describes the normal plan, or else the refresh-only one.
type Plan struct {
	FormatVersion    string  `json:"format_version"`
	TerraformVersion *string `json:"terraform_version"`
	// ResourceDrift counts the objects that the plan lists as drifted, noise included.
	ResourceDrift int `json:"resource_drift"`
	// Changes counts those with any action but no-op.
	Changes int `json:"changes"`
}

// UnlessZero is for the fields that are null where their source does not have them.
func UnlessZero[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}
