package report

// State describes a snapshot. What its source cannot show is null.
type State struct {
	// Source is "file", "pull" (`state pull`), "show" (`show -json`) or "plan".
	Source  string  `json:"source"`
	Version *int    `json:"version"`
	Serial  *uint64 `json:"serial"`
	Lineage *string `json:"lineage"`
	// TerraformVersion is the version that wrote the snapshot.
	TerraformVersion *string `json:"terraform_version"`
	// Partial is set for a damaged file, of which only the start was read.
	Partial    bool    `json:"partial,omitempty"`
	Counts     *Counts `json:"counts"`
	ByModule   []Tally `json:"by_module"`
	ByProvider []Tally `json:"by_provider"`
	ByType     []Tally `json:"by_type"`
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
