package report

// Lock describes a dependency lock file.
type Lock struct {
	File      string     `json:"file"`
	Providers []Provider `json:"providers"`
}

// Provider is one locked provider.
type Provider struct {
	Address     string   `json:"address"`
	Version     string   `json:"version"`
	Constraints string   `json:"constraints"`
	Hashes      []string `json:"hashes"`
	// Schemes counts the hashes by scheme, such as h1 and zh.
	Schemes map[string]int `json:"hash_schemes"`
	// Resources are those in state that use it. It is absent with no state.
	Resources []string `json:"resources,omitzero"`
	Line      int      `json:"line"`
}
